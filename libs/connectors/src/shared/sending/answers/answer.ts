import {
  InvalidInput,
  orInvalid,
  parseOwnJson,
  quoteInexactNumbers,
  type Json,
  type Result,
} from '#contracts';

/** An HTTP or MCP answer, as `judge` reads it. Only `result` has secrets removed, so pass on nothing else. */
export interface Answer {
  status: number;
  /** By their names in lower case. */
  headers: Record<string, string>;
  /** JSON where it parses, otherwise text. Undefined if it was cut off. */
  body: Json | undefined;
  /** Each text block of an MCP result. */
  blocks?: Json[];
  /** In milliseconds. */
  retryAfter?: number | undefined;
  result: Result;
}

/** Parses a body for judging. It is laxer than `parseResult`, because a repeated key is no reason to doubt a call. */
export function valueOfText(text: string): Json {
  if (text.trim() === '') return null;
  const value = orInvalid(() => parseOwnJson(quoteInexactNumbers(text)));
  return value instanceof InvalidInput ? text : value;
}
