import { maxHeaderSize } from 'node:http';
import { fastify, LogController, type FastifyInstance } from 'fastify';
import {
  LIMITS,
  MIB,
  MINUTE,
  Problem,
  PROBLEM_TYPE,
  ROUTE_OWNERS,
  SERVICES,
  STANDARD_ROUTE_OWNERS,
} from '#contracts';
import { keepBodiesAsBytes } from '#ingress';
import { addApiDocuments } from './api-documents.js';
import { replicasOf, type Config } from './config.js';
import { forward } from './forward.js';
import { addJwks } from './jwks.js';
import { addMcp } from './mcp/routes.js';
import { addMetrics } from './metrics.js';
import { answerProblem, answerUnreadable } from './problems.js';
import { Upstream } from './upstream.js';

const andBelow = (path: string): string[] => [path, `${path}/*`];

const ROUTES = [
  ...Object.entries(ROUTE_OWNERS).map(([collection, owner]) => [`/v1/${collection}`, owner] as const),
  ...Object.entries(STANDARD_ROUTE_OWNERS),
];

/** The single HTTP address. It routes, and decides nothing. */
export function createGateway(config: Config): FastifyInstance {
  const app = fastify({
    logger: { name: 'gateway', level: config.WRIT_LOG_LEVEL },
    logController: new LogController({ disableRequestLogging: true }),
    bodyLimit: LIMITS.bundleBytes,
    routerOptions: { maxParamLength: maxHeaderSize },
    requestTimeout: 2 * MINUTE,
    // Fastify's own 503 is not a problem document, and a request that has arrived can still be served.
    return503OnClosing: false,
    frameworkErrors: answerProblem,
    clientErrorHandler: answerUnreadable,
  });
  keepBodiesAsBytes(app, config.WRIT_BODY_MEMORY_MIB * MIB);
  app.setErrorHandler(answerProblem);
  app.setNotFoundHandler(({ method, url }) => {
    throw new Problem('not_found', `There is no route ${method} ${url.replace(/\?.*/s, '').slice(0, 200)}.`);
  });
  addMetrics(app, config);

  const upstreams = SERVICES.map((service) => new Upstream(service, replicasOf(config, service)));
  app.addHook('onClose', () => Promise.all(upstreams.map((upstream) => upstream.close())));
  for (const upstream of upstreams) {
    for (const path of ROUTES.flatMap(([route, owner]) =>
      owner === upstream.service ? andBelow(route) : [],
    )) {
      app.all(path, (request, reply) => forward(upstream, request, reply));
    }
    if (upstream.service === ROUTE_OWNERS.contents) {
      const options = { bodyLimit: LIMITS.attachmentBytes };
      app.put('/v1/contents/:digest', options, (request, reply) => forward(upstream, request, reply));
    }
  }

  addMcp(app, config, upstreams);
  addJwks(app, config);
  addApiDocuments(app, config);
  app.get('/healthz', () => ({ status: 'ok' }));
  app.get('/readyz', async (_request, reply) => {
    const ready = await Promise.all(upstreams.map((upstream) => upstream.isReady()));
    const waiting = SERVICES.filter((_, index) => !ready[index]);
    if (waiting.length === 0) return { status: 'ready' };
    const problem = new Problem('unavailable', `No replica is ready of: ${waiting.join(', ')}.`);
    return reply.code(problem.status).type(PROBLEM_TYPE).send(JSON.stringify(problem));
  });
  return app;
}
