import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { Attachment, type Json } from '#contracts';
import { httpRequestOf, type HttpRequest } from '../request.js';
import { exactArguments } from '#domain';
import type { ConnectorCall } from '../../shared/sending/sender.js';

export interface Request extends Omit<HttpRequest, 'headers' | 'body'> {
  headers: Record<string, string>;
  body?: string | Readable | undefined;
}

/** A multiple of three, so that no padding falls between the pieces. */
const PIECE = 3 * 64 * 1024;

/** Encodes as the socket takes it, so that neither the sending window nor memory is spent on a second copy. */
function* encode(parts: (string | Buffer)[]): Generator<string> {
  for (const part of parts) {
    if (typeof part === 'string') yield part;
    else for (let at = 0; at < part.length; at += PIECE) yield part.toString('base64', at, at + PIECE);
  }
}

const encodedLength = (part: string | Buffer): number =>
  typeof part === 'string' ? Buffer.byteLength(part) : 4 * Math.ceil(part.length / 3);

/** Puts `{name, mediaType, content}` in each reference's place. */
function withContents({ effect, tool: { definition }, contents }: ConnectorCall): Request {
  // Made after the arguments were, so that none of them can hold it.
  const mark = randomUUID();
  const inline = (reference: Json): Json => {
    if (Array.isArray(reference)) return reference.map(inline);
    const { name, mediaType, digest } = Attachment.parse(reference);
    return { name, mediaType, content: mark + digest + mark };
  };
  const args = Object.entries(exactArguments(effect)).map(([name, value]): [string, Json] => [
    name,
    definition.attachments?.includes(name) ? inline(value) : value,
  ]);
  const { body = '', headers, ...target } = httpRequestOf(definition, Object.fromEntries(args));
  const parts = body.split(mark).map((text, index) => {
    const part = index % 2 === 0 ? text : contents.get(text);
    if (part === undefined) throw new RangeError('An attachment was not loaded.');
    return part;
  });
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
