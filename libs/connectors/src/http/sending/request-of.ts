import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { Attachment, type Json } from '#contracts';
import { exactArguments } from '#domain';
import { contentOf } from '../../shared/sending/call.js';
import type { ConnectorCall } from '../../shared/sending/sender.js';
import { httpRequestOf, type HttpRequest } from '../request.js';

export interface Request extends Omit<HttpRequest, 'headers' | 'body'> {
  headers: Record<string, string>;
  body?: string | Readable | undefined;
}

/** How many bytes are encoded at a time. A multiple of three, so that base64 puts no padding between the pieces. */
const PIECE = 3 * 64 * 1024;

/** Encodes as the socket reads. Encoding it all first would double the memory, and could overrun `sendBy`. */
function* encode(parts: (string | Buffer)[]): Generator<string> {
  for (const part of parts) {
    if (typeof part === 'string') yield part;
    else for (let at = 0; at < part.length; at += PIECE) yield part.toString('base64', at, at + PIECE);
  }
}

const encodedLength = (part: string | Buffer): number =>
  typeof part === 'string' ? Buffer.byteLength(part) : 4 * Math.ceil(part.length / 3);

/** The request with each attachment's reference replaced by `{name, mediaType, content}`, the content in base64. */
function withContents(call: ConnectorCall): Request {
  const { definition } = call.tool;
  // Marks where the bytes go. It is random and newer than the arguments, so none of them can hold it.
  const mark = randomUUID();
  const inline = (reference: Json): Json => {
    if (Array.isArray(reference)) return reference.map(inline);
    const { name, mediaType, digest } = Attachment.parse(reference);
    return { name, mediaType, content: mark + digest + mark };
  };
  const args = Object.entries(exactArguments(call.effect)).map(([name, value]): [string, Json] => [
    name,
    definition.attachments?.includes(name) ? inline(value) : value,
  ]);
  const { body = '', headers, ...target } = httpRequestOf(definition, Object.fromEntries(args));
  const parts = body.split(mark).map((text, index) => (index % 2 === 0 ? text : contentOf(call, text)));
  return {
    ...target,
    headers: {
      ...headers,
      'content-length': String(parts.reduce((sum, part) => sum + encodedLength(part), 0)),
    },
    body: Readable.from(encode(parts), { objectMode: false }),
  };
}

/** The request that performs the effect. */
export function requestOf(call: ConnectorCall): Request {
  const { effect, idempotencyKey } = call;
  const { definition } = call.tool;
  const { idempotency, precondition } = definition;
  const request: Request = effect.attachments?.length
    ? withContents(call)
    : { headers: {}, ...httpRequestOf(definition, exactArguments(effect)) };

  if (request.body !== undefined)
    request.headers['content-type'] = definition.request?.contentType ?? 'application/json';
  if (idempotency) request.headers[idempotency.header.toLowerCase()] = idempotencyKey;
  if (precondition && effect.resourceVersion !== undefined)
    request.headers[precondition.header.toLowerCase()] = effect.resourceVersion;
  return request;
}
