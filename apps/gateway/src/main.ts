import { pino } from 'pino';
import { refuseDevelopmentKeys, refuseExposedIssuer } from '#config';
import { messageOf, SECOND } from '#contracts';
import { readConfig, refuseExposedServices } from './config.js';
import { addConsole } from './console.js';
import { createGateway } from './gateway.js';

/** After this, long polls are cut. Their clients poll again. */
const DRAIN_TIME = 3 * SECOND;

try {
  const config = readConfig(process.env);
  refuseDevelopmentKeys(process.env);
  refuseExposedIssuer(config);
  refuseExposedServices(config);
  const app = createGateway(config);
  addConsole(app, config);
  const drain = (): void => {
    setTimeout(() => app.server.closeAllConnections(), DRAIN_TIME);
    void app.close().then(() => process.exit(0));
  };
  for (const event of ['SIGTERM', 'SIGINT', 'disconnect']) process.on(event, drain);
  await app.listen({ host: config.WRIT_HOST, port: config.WRIT_PORT });
} catch (error) {
  pino({ name: 'gateway' }).fatal(`The gateway cannot start: ${messageOf(error)}`);
  process.exit(1);
}
