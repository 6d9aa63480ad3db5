import { LIMITS, type Result, type Tool } from '#contracts';
import { UNSAFE_TAIL } from '#egress';
import { READ_BYTES } from './text.js';

/** Scrubs and caps an answer that is not text. In Latin-1 each byte is one character, so all the others stay as they are. */
export function resultOfBytes(
  { bytes, whole }: { bytes: Buffer; whole: boolean },
  { result: { trust } }: Tool,
  scrub: (text: string) => string,
): Result {
  const raw = bytes.toString('latin1', 0, READ_BYTES);
  const clean = scrub(raw);
  const isWhole = whole && bytes.length <= READ_BYTES;
  const kept = (isWhole ? clean : clean.slice(0, -UNSAFE_TAIL)).slice(0, LIMITS.resultBytes);
  return {
    body: Buffer.from(kept, 'latin1').toString('base64'),
    encoding: 'base64',
    trust,
    truncated: !isWhole || kept.length < clean.length,
    scrubbed: clean !== raw,
  };
}
