import { isIP } from 'node:net';
import { LRUCache } from 'lru-cache';
import { Agent, buildConnector, fetch as undiciFetch } from 'undici';
import { SECOND, type Credential } from '#contracts';
import { digestBytes } from '#crypto';
import { checkedLookup, DestinationRefused, mayReach } from './addresses.js';

/** Where connections may go, whom they trust, and what they present. */
export interface Egress {
  networks: string[];
  ca?: string | undefined;
  certificate?: Credential['certificate'];
}

/** Keyed by the whole `Egress`, so that a connection is reused only under the rules that it was checked against. */
const agents = new LRUCache<string, Agent>({ max: 500, dispose: (agent) => void agent.close() });

/** For a caller that shares its connections with nobody, and closes them itself. */
export function newAgent({ networks, ca, certificate }: Egress): Agent {
  const connectorFor = (encrypted: boolean): buildConnector.connector => {
    const reach = { networks, encrypted };
    const connect = buildConnector({ lookup: checkedLookup(reach), timeout: 5 * SECOND, ca, ...certificate });
    return (options, done) => {
      // Node skips DNS for an IP address, so `checkedLookup` would never see this one.
      const host = options.hostname.replace(/^\[|\]$/g, '');
      if (isIP(host) && !mayReach(host, reach)) queueMicrotask(() => done(new DestinationRefused(), null));
      else {
        connect(options, (...result) => {
          // A TLS alert leaves the socket open, and undici would report the close that follows in its place.
          const [, socket] = result;
          socket?.once('error', (error: Error) => socket.destroy(error));
          done(...result);
        });
      }
    };
  };
  const [plain, secure] = [connectorFor(false), connectorFor(true)];
  return new Agent({
    connect: (options, done) => (options.protocol === 'https:' ? secure : plain)(options, done),
    // Idle connections close early: a request on one that the server is just closing would be in doubt.
    keepAliveTimeout: SECOND,
    keepAliveMaxTimeout: SECOND,
  });
}

/** Connects only to checked addresses. Any other fails with `DestinationRefused`. */
export function agentFor({ networks, ca, certificate }: Egress): Agent {
  const key = digestBytes(JSON.stringify([networks, ca, certificate]));
  const agent = agents.get(key) ?? newAgent({ networks, ca, certificate });
  agents.set(key, agent);
  return agent;
}

/** A `fetch` for libraries that take one. It follows no redirect. */
export const fetchFor =
  (egress: Egress): typeof undiciFetch =>
  (url, init) =>
    undiciFetch(url, { ...init, redirect: 'manual', dispatcher: agentFor(egress) });

/** The same, for a document that may be at a public address as well as in the listed networks. */
export const fetchPublicOr =
  (egress: Egress): typeof undiciFetch =>
  (url, init) =>
    fetchFor(egress)(url, init).catch((error: unknown) => {
      const isUnlisted = error instanceof Error && error.cause instanceof DestinationRefused;
      if (!isUnlisted || egress.networks.length === 0) throw error;
      return fetchFor({ networks: [] })(url, init);
    });
