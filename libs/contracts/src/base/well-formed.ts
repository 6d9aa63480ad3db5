// Half a character (a lone surrogate) has no canonical JSON form, so nothing that holds one can be digested.

/** At most so many UTF-16 units of the text, and never half a character. */
export const clip = (text: string, most: number): string =>
  text.slice(0, (text.codePointAt(most - 1) ?? 0) > 0xffff ? most - 1 : most).toWellFormed();

function isWellFormed(value: unknown): boolean {
  if (typeof value === 'string') return value.isWellFormed();
  if (typeof value !== 'object' || value === null) return true;
  if (Array.isArray(value)) return value.every(isWellFormed);
  return Object.keys(value).every(isWellFormed) && Object.values(value).every(isWellFormed);
}

/** JSON data with U+FFFD for each half character, in keys too. It is copied only if it has one. */
export function wellFormed<Value>(value: Value): Value {
  if (isWellFormed(value)) return value;
  if (typeof value === 'string') return value.toWellFormed() as Value;
  if (Array.isArray(value)) return value.map(wellFormed) as Value;
  return Object.fromEntries(Object.entries(value as object).map(wellFormed)) as Value;
}
