import type { IncomingHttpHeaders } from 'node:http';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Upstream } from './upstream.js';

/** They describe one connection (RFC 9110, section 7.6.1), not the message. */
const HOP_BY_HOP = new Set([
  'connection',
  'expect',
  'host',
  'keep-alive',
  'proxy-authenticate',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
]);

function endToEnd(headers: IncomingHttpHeaders, also?: string): IncomingHttpHeaders {
  const named = (headers.connection ?? '').toLowerCase().split(/\s*,\s*/);
  const isKept = (name: string): boolean => !HOP_BY_HOP.has(name) && name !== also && !named.includes(name);
  return Object.fromEntries(Object.entries(headers).filter(([name]) => isKept(name)));
}

export function whenCallerLeaves(reply: FastifyReply): AbortSignal {
  const left = new AbortController();
  reply.raw.once('close', () => {
    if (!reply.raw.writableFinished) left.abort();
  });
  return left.signal;
}

/** Passes the path and the body on byte for byte, because a workload's signature covers the exact bytes. */
export async function forward(
  upstream: Upstream,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<FastifyReply> {
  const { statusCode, headers, body } = await upstream.request({
    method: request.method,
    path: request.url,
    headers: endToEnd(request.headers, 'content-length'),
    body: request.body as Buffer | undefined,
    signal: whenCallerLeaves(reply),
  });
  // A short answer has nearly always come whole with its headers, and piping it would cost more than all the rest.
  const isWhole = body.readableLength > 0 && body.readableLength === Number(headers['content-length']);
  return reply
    .code(statusCode)
    .headers(endToEnd(headers))
    .send(isWhole && headers['content-type'] ? await body.bytes() : body);
}
