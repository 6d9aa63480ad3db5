import type { IncomingMessage, ServerResponse } from 'node:http';
import type { FastifyInstance } from 'fastify';
import { ROUTE_LIST } from '#api';
import { LIMITS, MIB, Problem } from '#contracts';

/** The route's own limit, which can be lower than what is read before the caller is admitted. */
function limitOf({ method, url = '' }: IncomingMessage): number {
  const steps = (url.split('?')[0] ?? '').split('/');
  const isAt = (path: string[]): boolean =>
    path.length === steps.length &&
    path.every((step, index) => step.startsWith('{') || step === steps[index]);
  const route = ROUTE_LIST.find((each) => each.method === method && isAt(each.path.split('/')));
  return route?.maxBodyBytes ?? LIMITS.requestBytes;
}

function tooLarge(request: IncomingMessage, read: number): Problem {
  const limit = Math.min(read, limitOf(request));
  const size = limit >= MIB ? `${limit / MIB} MiB` : `${limit / 1024} KiB`;
  return new Problem('too_large', `A body may be at most ${limit} bytes (${size}).`);
}

const noRoom = (): Problem =>
  new Problem('limit_exceeded', 'Too many large bodies are arriving at once. Try again shortly.', {
    'retry-after': '1',
  });

/**
 * Reads HTTP bodies into a bounded amount of memory, since a body arrives before anybody knows whose it is.
 * Routes with different size limits each have that amount to themselves, so uploads cannot crowd out intents.
 */
export class BodyReader {
  readonly #held = new Map<number, number>();

  /** @param memoryBytes for all the bodies under one size limit */
  constructor(private readonly memoryBytes: number) {}

  /**
   * Bytes count from when they arrive until the request is answered, so a Content-Length alone reserves nothing.
   * The rest of a refused body is read and dropped.
   */
  read(request: IncomingMessage, response: ServerResponse, limit: number): Promise<Buffer> {
    const { socket, headers } = request;
    if (Number(headers['content-length']) > limit) return Promise.reject(tooLarge(request, limit));

    let [size, taken] = [0, 0];
    const release = (): void => {
      socket.off('close', release);
      this.#hold(limit, -taken);
      taken = 0;
    };
    const take = (): Problem | undefined => {
      if (size > limit) return tooLarge(request, limit);
      if (size <= LIMITS.smallBodyBytes) return undefined;
      if (taken === 0) {
        response.once('close', release);
        // A pipelined request's response emits no close if the socket ends before the earlier ones are answered.
        socket.once('close', release);
      }
      const held = this.#hold(limit, size - taken);
      taken = size;
      return held > this.memoryBytes ? noRoom() : undefined;
    };

    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      const refuse = (problem: Problem): void => {
        request.off('data', keep);
        chunks.length = 0;
        release();
        reject(problem);
      };
      const keep = (chunk: Buffer): void => {
        size += chunk.length;
        chunks.push(chunk);
        const problem = take();
        if (problem) refuse(problem);
      };
      request
        .on('data', keep)
        .on('end', () => resolve(Buffer.concat(chunks.splice(0))))
        .on('error', () => refuse(new Problem('invalid_request', 'The body was cut short.')));
    });
  }

  #hold(limit: number, bytes: number): number {
    const held = (this.#held.get(limit) ?? 0) + bytes;
    this.#held.set(limit, held);
    return held;
  }
}

/** Makes each request's body a Buffer, because a signature covers the exact bytes and Fastify's parser is not strict. */
export function keepBodiesAsBytes(app: FastifyInstance, memoryBytes: number): void {
  const bodies = new BodyReader(memoryBytes);
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, payload, done) => done(null, payload));
  app.addHook('preValidation', async (request, reply) => {
    if (request.body)
      request.body = await bodies.read(request.raw, reply.raw, request.routeOptions.bodyLimit);
  });
}
