import { MIB, type Result, type Tool } from '#contracts';
import { valueOfText, type Answer } from '../../shared/sending/answers/answer.js';
import { READ_BYTES, resultOfBytes, resultOfText } from '../../shared/sending/results.js';
import type { Response } from './exchange.js';
import { readBody, type Body } from './read-body.js';
import { retryAfterOf } from './retry-after.js';

type Scrub = (text: string) => string;

const PASSED_HEADERS = ['link', 'location', 'etag', 'retry-after', 'x-total-count'];

/** Where the body decides the outcome, more of it is read than a result can hold. */
export const bytesToRead = ({ category }: Tool, hasOutcomes: boolean): number =>
  category === 'read' && !hasOutcomes ? READ_BYTES : 4 * MIB;

function resultOfBody({ bytes, text, mediaType, whole }: Body, tool: Tool, scrub: Scrub): Result {
  if (text === undefined) return resultOfBytes({ bytes, whole }, tool, scrub);
  const result = resultOfText({ text, whole, mayBeJson: /json/.test(mediaType ?? 'json') }, tool, scrub);
  // Under a wrong charset, a secret in the bytes turns into other characters, from which it can be recovered.
  const isRecoded = !result.scrubbed && Buffer.byteLength(text) !== bytes.length;
  const raw = isRecoded ? resultOfBytes({ bytes, whole }, tool, scrub) : undefined;
  return raw?.scrubbed ? raw : result;
}

/** @param most see `bytesToRead` */
export async function readAnswer(
  response: Response,
  most: number,
  tool: Tool,
  scrub: Scrub,
): Promise<Answer> {
  const { status } = response;
  const headers = Object.entries(response.headers).map(
    ([name, value]) => [name, [value].flat().join(', ')] as const,
  );
  const wanted = [...PASSED_HEADERS, ...(tool.result.headers ?? [])];
  const passed = headers.filter(([name]) => wanted.includes(name));
  const body = await readBody(response, most);
  const result = resultOfBody(body, tool, scrub);
  return {
    status,
    headers: Object.fromEntries(headers),
    // A refusal in JSON is still one if its type or its charset is wrong.
    body: body.whole ? valueOfText(body.text ?? body.bytes.toString()) : undefined,
    retryAfter: retryAfterOf(response.headers, Date.now()),
    result: {
      ...result,
      status,
      ...(body.mediaType !== undefined && { mediaType: scrub(body.mediaType) }),
      headers: Object.fromEntries(passed.map(([name, value]) => [name, scrub(value)])),
      scrubbed: result.scrubbed === true || passed.some(([, value]) => scrub(value) !== value),
    },
  };
}
