import type { IncomingMessage, ServerResponse } from 'node:http';
import type { FastifyInstance } from 'fastify';
import { LIMITS, Problem } from '#contracts';

const tooLarge = (limit: number): Problem =>
  new Problem('too_large', `A body may be at most ${limit} bytes.`);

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
    if (Number(headers['content-length']) > limit) return Promise.reject(tooLarge(limit));

    let [size, taken] = [0, 0];
    const release = (): void => {
      socket.off('close', release);
      this.#hold(limit, -taken);
      taken = 0;
    };
    const take = (): Problem | undefined => {
      if (size > limit) return tooLarge(limit);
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
