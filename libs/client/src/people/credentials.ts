import type { Http } from '../transport/http.js';
import { listMethod, method } from '../transport/shorthands.js';

export const connections = (http: Http) => ({
  /** The user opens the answer's `url` in a browser. */
  start: (connector: string) => http.call('POST /v1/connections', { body: { connector } }),
  /** @param callbackUrl the address that the browser ended at */
  finish: (callbackUrl: string) => http.call('POST /v1/connections/finish', { body: { callbackUrl } }),
  get: method(http, 'GET /v1/connections/{id}'),
  /** Newest first. */
  list: listMethod(http, 'GET /v1/connections'),
  /** In force when this resolves. Shortly after, `revocation(id)` lists the effects that were in flight. */
  disconnect: (id: string, reason?: string) =>
    http.call('DELETE /v1/connections/{id}', { id, query: { reason } }),

  putClientSecret: method(http, 'PUT /v1/secrets/{name}/oauth'),
  /** Where the secret and its tokens may go. The value is never returned. */
  clientSecret: method(http, 'GET /v1/secrets/{name}/oauth'),
});

export const credentials = (http: Http) => ({
  /** The connectors on which all users share a credential. */
  shared: listMethod(http, 'GET /v1/credentials/shared'),
  /** Erases credentials for good. In force when this resolves. */
  revoke: method(http, 'POST /v1/credentials/revocations'),
  revocation: method(http, 'GET /v1/credentials/revocations/{id}'),
  revocations: listMethod(http, 'GET /v1/credentials/revocations'),
});
