import type { z } from 'zod';
import type { ClientSecretRequest, ConnectionQuery, CredentialRevocationRequest } from '#contracts';
import type { Http } from '../transport/http.js';
import type { Paging } from '../transport/listing.js';

export const connections = (http: Http) => ({
  /** The user opens the answer's `url` in a browser. */
  start: (connector: string) => http.call('POST /v1/connections', { body: { connector } }),
  /** @param callbackUrl the address that the browser ended at */
  finish: (callbackUrl: string) => http.call('POST /v1/connections/finish', { body: { callbackUrl } }),
  get: (id: string) => http.call('GET /v1/connections/{id}', { id }),
  /** Newest first. */
  list: (query?: Partial<ConnectionQuery>) => http.list('GET /v1/connections', { query }),
  /** In force when this resolves. Shortly after, `revocation(id)` lists the effects that were in flight. */
  disconnect: (id: string, reason?: string) =>
    http.call('DELETE /v1/connections/{id}', { id, query: { reason } }),

  putClientSecret: (name: string, body: z.input<typeof ClientSecretRequest>) =>
    http.call('PUT /v1/secrets/{name}/oauth', { name, body }),
  /** Where the secret and its tokens may go. The value is never returned. */
  clientSecret: (name: string) => http.call('GET /v1/secrets/{name}/oauth', { name }),
});

export const credentials = (http: Http) => ({
  /** The connectors on which all users share a credential. */
  shared: (query?: Paging) => http.list('GET /v1/credentials/shared', { query }),
  /** Erases credentials for good. In force when this resolves. */
  revoke: (body: CredentialRevocationRequest) => http.call('POST /v1/credentials/revocations', { body }),
  revocation: (id: string) => http.call('GET /v1/credentials/revocations/{id}', { id }),
  revocations: (query?: Paging) => http.list('GET /v1/credentials/revocations', { query }),
});
