import type { Readable } from 'node:stream';
import {
  ConsistencyProof,
  Erasure,
  InclusionProof,
  Retention,
  Signed,
  type ErasureRequest,
  type LogName,
} from '#contracts';
import { route, withJson, type Http } from '../transport/http.js';

/** The audit's Merkle logs, and how long it keeps arguments. */
export class LedgerRoutes {
  constructor(private readonly http: Http) {}

  /** Keep it somewhere else: a later log must extend it. */
  checkpoint(log?: LogName): Promise<Signed> {
    return this.http.get(Signed, '/v1/audit/checkpoint', { log });
  }

  proof(intentId: string): Promise<InclusionProof> {
    return this.http.get(InclusionProof, route`/v1/audit/records/${intentId}/proof`);
  }

  /** @param from the size of the earlier tree */
  consistency(from: number, log?: LogName): Promise<ConsistencyProof> {
    return this.http.get(ConsistencyProof, '/v1/audit/consistency', { from, log });
  }

  /** A whole log in JSON Lines, for `verifyEvidence`. */
  evidence({
    log,
    redacted = false,
  }: { log?: LogName | undefined; redacted?: boolean | undefined } = {}): Promise<Readable> {
    return this.http.stream({
      method: 'GET',
      path: '/v1/audit/evidence',
      query: { log, redacted: String(redacted) },
    });
  }

  retention(): Promise<Retention> {
    return this.http.get(Retention, '/v1/audit/retention');
  }

  setRetention(retention: Retention): Promise<Retention> {
    return this.http.call(Retention, withJson('PUT', '/v1/audit/retention', retention));
  }

  /** Erases argument values whose retention has passed. Call it again while there is `more`. */
  erase(request: ErasureRequest = {}): Promise<Erasure> {
    return this.http.call(Erasure, withJson('POST', '/v1/audit/erasures', request));
  }
}
