import type { FastifyInstance } from 'fastify';
import { Topics } from '#contracts';
import type { Config } from './config.js';
import { asyncApiDocument } from './documents/asyncapi.js';
import { openApiDocument } from './documents/openapi.js';

export function addApiDocuments(app: FastifyInstance, config: Config): void {
  const documents = {
    '/openapi.json': () => openApiDocument(config.WRIT_PUBLIC_URL),
    '/asyncapi.json': () => asyncApiDocument(new Topics(config.WRIT_TOPIC_PREFIX)),
  };
  for (const [path, generate] of Object.entries(documents)) {
    let text: string | undefined;
    app.get(path, (_request, reply) =>
      reply.type('application/json').send((text ??= JSON.stringify(generate()))),
    );
  }
}
