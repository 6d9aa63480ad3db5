import type { FastifyInstance } from 'fastify';
import { collectDefaultMetrics, Histogram, Registry } from 'prom-client';
import { SECOND } from '#contracts';
import { developmentMetrics, serveMetrics } from '#ingress';
import type { Config } from './config.js';
import type { Handlers } from './handlers.js';

/** Times every request, and returns the handler that shows the metrics. */
export function addMetrics(app: FastifyInstance, config: Config): Handlers['GET /metrics'] {
  const registry = new Registry();
  // By default the event loop is woken 100 times a second, which would be most of an idle gateway's work.
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 250 });
  const durations = new Histogram({
    name: 'writ_gateway_request_duration_seconds',
    help: 'Time from a request to the end of its answer.',
    labelNames: ['route', 'method', 'status'],
    buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
    registers: [registry],
  });
  app.addHook('onResponse', ({ method, routeOptions, log }, reply, done) => {
    // The route's pattern, never the path: a caller must not be able to add series.
    const labels = { route: routeOptions.url ?? 'none', method, status: reply.statusCode };
    durations.observe(labels, reply.elapsedTime / SECOND);
    log.debug({ ...labels, milliseconds: Math.round(reply.elapsedTime) }, 'answered');
    done();
  });
  app.addHook('onReady', () => serveMetrics(registry, config));
  return async (_request, reply) => {
    const text = await developmentMetrics(registry, config);
    return reply.type(registry.contentType).send(text);
  };
}
