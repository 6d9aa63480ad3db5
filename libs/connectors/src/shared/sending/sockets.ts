import { connect, isIP, type Socket } from 'node:net';
import type { ConnectionOptions } from 'node:tls';
import { isLoopbackAddress } from '#config';
import { type Connector } from '#contracts';
import { checkedLookup, DestinationRefused, mayReach } from '#egress';
import { egressOf, refuseDestination, unsent } from './call.js';
import { causeOf } from './causes.js';
import type { ConnectorCall, CallResult } from './sender.js';

// For the connectors that speak a protocol of their own over TCP.

export const hostOf = ({ baseUrl }: Connector): string => new URL(baseUrl).hostname.replace(/^\[|\]$/g, '');

/** A server may decline TLS only if the connected socket's peer is on loopback, and the bundle says nothing of TLS. */
export const needsTls = ({ tls, plaintext }: Connector, { remoteAddress }: Socket): boolean =>
  !plaintext && (tls !== undefined || !isLoopbackAddress(remoteAddress));

/**
 * Begins to connect, to a checked address only. The caller must then secure the socket if `needsTls` says so.
 * @throws DestinationRefused, which the socket may also fail with
 */
export function dial(connector: Connector, defaultPort: number): Socket {
  const host = hostOf(connector);
  const reach = { networks: connector.networks, encrypted: !connector.plaintext };
  // Node skips DNS for an IP address, so `checkedLookup` would never see this one.
  if (isIP(host) && !mayReach(host, reach)) throw new DestinationRefused();
  const port = Number(new URL(connector.baseUrl).port || defaultPort);
  return connect({ host, port, lookup: checkedLookup(reach), noDelay: true });
}

export function tlsOptionsOf(call: ConnectorCall): ConnectionOptions {
  const host = hostOf(call.tool.connector);
  const { ca, certificate } = egressOf(call);
  return { host, servername: isIP(host) ? undefined : host, rejectUnauthorized: true, ca, ...certificate };
}

/** The result for a connection that failed before anything could take effect. */
export function unreached(error: Error): CallResult {
  if (error instanceof DestinationRefused) {
    return refuseDestination(
      "The connector's address is outside its networks. Non-public addresses must be listed there.",
    );
  }
  const cause = causeOf(error);
  const advice = cause.includes('TLS')
    ? 'Its connector needs a server with verified TLS, tls.ca for a private authority, or plaintext: true. Ask a policy administrator.'
    : 'Try later, under a new request id.';
  return unsent(
    'downstream_unavailable',
    `The downstream cannot be reached: ${cause}. Nothing was done. ${advice}`,
  );
}
