import {
  clip,
  InvalidInput,
  LIMITS,
  orInvalid,
  parseResult,
  type Json,
  type Result,
  type Tool,
} from '#contracts';
import { UNSAFE_TAIL } from '#egress';
import { scrubberOf } from './call.js';
import type { ConnectorCall } from './sender.js';

/** More than a result holds, so that a secret which straddles the cap is still whole when it is scrubbed. */
export const READ_BYTES = LIMITS.resultBytes + UNSAFE_TAIL;

/** Scrubs and caps a downstream's answer. It becomes JSON where that keeps it exactly, and otherwise stays text. */
export function resultOfText(
  { text, whole, mayBeJson }: { text: string; whole: boolean; mayBeJson: boolean },
  { result: { trust } }: Tool,
  scrub: (text: string) => string,
): Result {
  const raw = clip(text, READ_BYTES);
  const clean = scrub(raw);
  const about = { trust, scrubbed: clean !== raw };
  const isWhole = whole && raw.length === text.length;
  const bytes = Buffer.from(isWhole ? clean : clip(clean, Math.max(clean.length - UNSAFE_TAIL, 0)));
  if (!isWhole || bytes.length > LIMITS.resultBytes) {
    const body = new TextDecoder().decode(bytes.subarray(0, LIMITS.resultBytes), { stream: true });
    return { body, ...about, truncated: true };
  }
  if (clean === '') return { body: null, ...about, truncated: false };
  const json = mayBeJson ? orInvalid(() => parseResult(clean)) : clean;
  return { body: json instanceof InvalidInput ? clean : json, ...about, truncated: false };
}

/** Scrubs and caps an answer that is not text. It is read as Latin-1, which keeps every byte as it is. */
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

/** A value that did not come as an HTTP body, scrubbed and capped like one. */
export function resultOf(value: Json, { tool, credential }: ConnectorCall): Result {
  const text = JSON.stringify(value);
  return resultOfText({ text, whole: true, mayBeJson: true }, tool.definition, scrubberOf(credential));
}
