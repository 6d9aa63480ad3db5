import type { z } from 'zod';
import {
  ClientSecretItem,
  ConnectionItem,
  ConnectLink,
  Revocation,
  type ClientSecretRequest,
  type ConnectionQuery,
} from '#contracts';
import { route, withJson, type Http } from '../transport/http.js';
import type { Listing } from '../transport/listing.js';

/** People's own accounts at downstream systems, and the secrets of OAuth clients. */
export class ConnectionRoutes {
  constructor(private readonly http: Http) {}

  /** The user opens the link's `url` in a browser. */
  start(connector: string): Promise<ConnectLink> {
    return this.http.call(ConnectLink, withJson('POST', '/v1/connections', { connector }));
  }

  /** @param callbackUrl the address that the browser ended at */
  finish(callbackUrl: string): Promise<ConnectionItem> {
    return this.http.call(ConnectionItem, withJson('POST', '/v1/connections/finish', { callbackUrl }));
  }

  get(id: string): Promise<ConnectionItem> {
    return this.http.get(ConnectionItem, route`/v1/connections/${id}`);
  }

  /** Newest first. */
  list(query?: Partial<ConnectionQuery>): Listing<ConnectionItem> {
    return this.http.list(ConnectionItem, '/v1/connections', query);
  }

  /** In force when this resolves. Shortly after, `revocation(id)` lists the effects that were in flight. */
  disconnect(id: string, reason?: string): Promise<Revocation> {
    const path = route`/v1/connections/${id}`;
    return this.http.call(Revocation, { method: 'DELETE', path, query: { reason } });
  }

  putClientSecret(name: string, secret: z.input<typeof ClientSecretRequest>): Promise<ClientSecretItem> {
    return this.http.call(ClientSecretItem, withJson('PUT', route`/v1/secrets/${name}/oauth`, secret));
  }

  /** What the secret's owner has agreed to. */
  clientSecret(name: string): Promise<ClientSecretItem> {
    return this.http.get(ClientSecretItem, route`/v1/secrets/${name}/oauth`);
  }
}
