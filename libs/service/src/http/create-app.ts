import type { DynamicModule } from '@nestjs/common';
import { ModulesContainer, NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { ROUTE_LIST } from '#api';
import { LIMITS, MIB, MINUTE, SECOND, type Service } from '#contracts';
import { keepBodiesAsBytes } from '#ingress';
import { httpsOptionsOf, type ServiceEnvironment } from '../environment.js';
import type { Log } from '../log.js';
import { RateLimiter } from '../rate-limiter.js';
import { AccessTokens } from './access-tokens.js';
import { AccessGuard, ScimTokens, SignIns } from './access.guard.js';
import { ProblemFilter } from './problem.filter.js';
import { bindRoutes } from './routes.js';

export async function createApp(
  service: Service,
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
  const fastify = adapter.getInstance();
  keepBodiesAsBytes(fastify, environment.WRIT_BODY_MEMORY_MIB * MIB);
  // Nest passes a route's config on to Fastify, but not its options.
  fastify.addHook('onRoute', (route) => {
    const { bodyLimit }: { bodyLimit?: number } = route.config ?? {};
    route.bodyLimit = bodyLimit;
  });
  // Fastify's close waits for every connection, and by itself drops only those that were idle when it began.
  fastify.addHook('preClose', (done) => {
    setInterval(() => fastify.server.closeIdleConnections(), SECOND / 20).unref();
    done();
  });

  const app = await NestFactory.create<NestFastifyApplication>(module, adapter, {
    bodyParser: false,
    logger: false,
    abortOnError: false,
  });
  bindRoutes(service, app.get(ModulesContainer));
  const servesScim = ROUTE_LIST.some((route) => route.service === service && route.who === 'scim');
  const scimTokens = servesScim ? app.get(ScimTokens) : undefined;
  const limiter = new RateLimiter(environment.WRIT_REQUEST_RATE, 'requests');
  const guard = new AccessGuard(new AccessTokens(environment), app.get(SignIns), scimTokens, limiter);
  return app.useGlobalGuards(guard).useGlobalFilters(new ProblemFilter(log));
}
