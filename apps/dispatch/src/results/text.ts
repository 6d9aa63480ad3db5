import { clip, InvalidInput, LIMITS, orInvalid, parseResult, type Result, type Tool } from '#contracts';
import { UNSAFE_TAIL } from '#egress';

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
