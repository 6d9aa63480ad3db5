import type { DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { LIMITS, MIB, MINUTE, SECOND } from '#contracts';
import { BodyReader } from '#ingress';
import { httpsOptionsOf, type ServiceEnvironment } from '../environment.js';
import type { Log } from '../log.js';
import { RateLimiter } from '../rate-limiter.js';
import { AccessTokens } from './access-tokens.js';
import { AccessGuard } from './access.guard.js';
import { ProblemFilter } from './problem.filter.js';
import { RateGuard } from './rate.guard.js';
import { SignIns } from './sign-ins.js';

export async function createApp(
  module: DynamicModule,
  environment: ServiceEnvironment,
  log: Log,
): Promise<NestFastifyApplication> {
  const adapter = new FastifyAdapter({
    ...httpsOptionsOf(environment),
    bodyLimit: LIMITS.bundleBytes,
    requestTimeout: MINUTE,
    // Fastify's own 503 is not a problem document, and a request that has arrived can still be served.
    return503OnClosing: false,
    routerOptions: { maxParamLength: 4000 },
  });
  // Bodies stay bytes until a handler asks: a signature covers them, and the default parser is not strict.
  const fastify = adapter.getInstance();
  fastify.removeAllContentTypeParsers();
  const bodies = new BodyReader(environment.WRIT_BODY_MEMORY_MIB * MIB);
  fastify.addContentTypeParser('*', (_request, payload, done) => done(null, payload));
  fastify.addHook('preValidation', async (request, reply) => {
    if (request.body)
      request.body = await bodies.read(request.raw, reply.raw, request.routeOptions.bodyLimit);
  });
  // Nest passes a route's config on to Fastify, but not its options. See `BodyLimit`.
  fastify.addHook('onRoute', (route) => {
    const { bodyLimit }: { bodyLimit?: number } = route.config ?? {};
    route.bodyLimit = bodyLimit;
  });
  // Closing waits for every connection, and drops only those that were idle when it began.
  fastify.addHook('preClose', (done) => {
    setInterval(() => fastify.server.closeIdleConnections(), SECOND / 20).unref();
    done();
  });

  const app = await NestFactory.create<NestFastifyApplication>(module, adapter, {
    bodyParser: false,
    logger: false,
    abortOnError: false,
  });
  const rate = new RateGuard(new RateLimiter(environment.WRIT_REQUEST_RATE, 'requests'));
  return app
    .useGlobalGuards(new AccessGuard(app.get(AccessTokens), app.get(SignIns)), rate)
    .useGlobalFilters(new ProblemFilter(log));
}
