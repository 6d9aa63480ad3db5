import { once } from 'node:events';
import { createServer } from 'node:http';
import { Problem } from '#contracts';
import type { ProcessEnvironment } from '#config';

interface Registry {
  contentType: string;
  metrics(): Promise<string>;
}

/** Metrics take no token, so they have a port of their own. Without one, they are not served. */
export async function serveMetrics(
  registry: Registry,
  { WRIT_METRICS_PORT: port, WRIT_METRICS_HOST, WRIT_HOST }: ProcessEnvironment,
): Promise<void> {
  if (port === undefined) return;
  const server = createServer(({ url = '' }, response) => {
    if (url.split('?')[0] !== '/metrics') return void response.writeHead(404).end();
    registry.metrics().then(
      (text) => response.writeHead(200, { 'content-type': registry.contentType }).end(text),
      () => response.writeHead(500).end(),
    );
  });
  await once(server.listen(port, WRIT_METRICS_HOST ?? WRIT_HOST), 'listening');
}

/** For `/metrics` on the port that people reach, which only a local stack serves. @throws Problem */
export function developmentMetrics(
  registry: Registry,
  { WRIT_DEVELOPMENT }: ProcessEnvironment,
): Promise<string> {
  if (WRIT_DEVELOPMENT) return registry.metrics();
  throw new Problem('not_found', 'Metrics have a port of their own. Set WRIT_METRICS_PORT, and scrape that.');
}
