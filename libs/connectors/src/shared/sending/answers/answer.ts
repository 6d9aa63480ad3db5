import {
  InvalidInput,
  orInvalid,
  parseOwnJson,
  quoteInexactNumbers,
  type Json,
  type Result,
} from '#contracts';

/** What a downstream said, as it is judged. Only `result` is scrubbed, so nothing else of it may be passed on. */
export interface Answer {
  status: number;
  /** By their names in lower case. */
  headers: Record<string, string>;
  /** JSON where it parses, otherwise text. Undefined if it was cut off. */
  body: Json | undefined;
  /** The other blocks of an MCP result. */
  blocks?: Json[];
  /** In milliseconds. */
  retryAfter?: number | undefined;
  result: Result;
}

/** Laxer than a result's parsing, which must keep the JSON exactly: a key given twice is no reason to doubt a call. */
export function valueOfText(text: string): Json {
  if (text.trim() === '') return null;
  const value = orInvalid(() => parseOwnJson(quoteInexactNumbers(text)));
  return value instanceof InvalidInput ? text : value;
}
