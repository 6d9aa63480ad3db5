import { LRUCache } from 'lru-cache';
import { reason, SECOND } from '#contracts';
import { scrubberFor, type Egress } from '#egress';
import type { ConnectorCall, CallResult } from './sender.js';

// What every kind of connector does alike.

export const isLate = ({ sendBy }: ConnectorCall): boolean => performance.now() > sendBy;

export const refuseDestination = (why: string): CallResult => ({
  kind: 'refused',
  reason: reason('destination_refused', `${why} Ask a policy administrator.`),
});

export const OUTSIDE_NETWORKS =
  "The connector's address is outside its networks. Plain http and non-public addresses must be listed there.";

export const egressOf = ({ tool: { connector }, credential }: ConnectorCall): Egress => ({
  networks: connector.networks,
  ca: connector.tls?.ca,
  certificate: credential?.reveal().certificate,
});

const scrubbers = new LRUCache<string, (text: string) => string>({
  max: 500,
  ttl: 60 * SECOND,
  ttlAutopurge: true,
});

export function scrubberOf(credential: ConnectorCall['credential']): (text: string) => string {
  const secrets = credential?.reveal().secrets ?? [];
  const key = secrets.join('\n');
  const scrubber = scrubbers.get(key) ?? scrubberFor(secrets);
  if (!scrubbers.has(key)) scrubbers.set(key, scrubber);
  return scrubber;
}

export const traceHeaders = ({ traceparent }: ConnectorCall): Record<string, string> =>
  traceparent ? { traceparent } : {};
