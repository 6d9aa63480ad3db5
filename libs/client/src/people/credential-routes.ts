import {
  CredentialRevocation,
  SharedCredential,
  type CredentialRevocationRequest,
  type PageQuery,
} from '#contracts';
import { route, withJson, type Http } from '../transport/http.js';
import type { Listing } from '../transport/listing.js';

/** The inventory of stored credentials, and their revocation. */
export class CredentialRoutes {
  constructor(private readonly http: Http) {}

  /** The connectors on which all users share a credential. */
  shared(paging?: Partial<PageQuery>): Listing<SharedCredential> {
    return this.http.list(SharedCredential, '/v1/credentials/shared', paging);
  }

  /** Erases them for good. In force when this resolves. */
  revoke(request: CredentialRevocationRequest): Promise<CredentialRevocation> {
    return this.http.call(CredentialRevocation, withJson('POST', '/v1/credentials/revocations', request));
  }

  revocation(id: string): Promise<CredentialRevocation> {
    return this.http.get(CredentialRevocation, route`/v1/credentials/revocations/${id}`);
  }

  revocations(paging?: Partial<PageQuery>): Listing<CredentialRevocation> {
    return this.http.list(CredentialRevocation, '/v1/credentials/revocations', paging);
  }
}
