// For the role `plain` in actor.js: servers on another host that offer no TLS and ask for a password.
import { queryTool } from '../../e2e/support/customer-database.js';
import { mailTool } from '../../e2e/support/mail-server.js';

export const PEER = '198.51.100.2';
export const PORTS = { smtp: 587, postgres: 5432, kafka: 9092, report: 8000 };
export const PASSWORD = 'the-password-of-the-peer';
const BASE_URLS = { smtp: `smtp://${PEER}`, postgres: `postgres://${PEER}/shop` };

/** Since the last time that it was asked. */
export const heardBy = (peer) => peer.run('get', { url: `http://127.0.0.1:${PORTS.report}` });

/** Adds the tools `smtp` and `postgres`, and a `-plain` twin of each. Returns their secrets. */
export function addPlainTools(bundle, networks) {
  const secrets = {};
  for (const [kind, baseUrl] of Object.entries(BASE_URLS)) {
    secrets[kind] = { value: PASSWORD, destination: baseUrl };
    const connector = { kind, baseUrl, networks, auth: { kind: 'basic', username: 'writ', secret: kind } };
    bundle.connectors.push(
      { ...connector, id: kind },
      { ...connector, id: `${kind}-plain`, plaintext: true },
    );
    for (const name of [kind, `${kind}-plain`]) {
      const tool = kind === 'smtp' ? mailTool() : queryTool(name, { sql: 'select 1' });
      bundle.tools.push({ ...tool, name, connector: name });
    }
  }
  return secrets;
}
