import net from 'node:net';
import tls from 'node:tls';
import kafkajs, { type ISocketFactory, type Kafka } from 'kafkajs';
import { isLoopbackHost, loopbackSocket } from '#config';
import { SECOND, type KafkaSettings } from '#contracts';
import { NotPermitted } from '../bus.js';
import './patch-fetch.js';
import './patch-idle-queue.js';
import './patch-metadata.js';

const TLS_IS_DEFAULT =
  'Kafka needs TLS except on loopback. To go without, set WRIT_KAFKA_TLS=false, or ssl: false in the SDK';

/** Whether to use TLS is decided for each broker, since a cluster can name brokers that its settings do not. */
function connect(
  ssl: KafkaSettings['ssl'],
  { host, port, onConnect }: Parameters<ISocketFactory>[0],
): net.Socket {
  if (ssl === false) return net.connect({ host, port }, onConnect);
  if (ssl === undefined && isLoopbackHost(host)) return loopbackSocket().connect({ host, port }, onConnect);
  const servername = net.isIP(host) ? undefined : host;
  const socket = tls.connect({ host, port, servername, ...(ssl === true ? {} : ssl) }, onConnect);
  if (ssl !== undefined) return socket;
  // kafkajs passes on only the message of an error.
  const explain = (error: Error): void => void (error.message += `. ${TLS_IS_DEFAULT}`);
  socket.once('connect', () => socket.prependOnceListener('error', explain));
  return socket.once('secureConnect', () => socket.off('error', explain));
}

export const createClient = ({ brokers, ssl, sasl }: KafkaSettings): Kafka =>
  new kafkajs.Kafka({
    clientId: 'writ',
    brokers,
    // A copy, because kafkajs writes to it.
    sasl: sasl && ({ ...sasl } as kafkajs.SASLOptions),
    // Without Nagle's delay, unlike kafkajs's own.
    socketFactory: (broker) =>
      connect(ssl, broker)
        .setNoDelay(true)
        .setKeepAlive(true, 60 * SECOND),
    logLevel: kafkajs.logLevel.NOTHING,
    connectionTimeout: 5 * SECOND,
    requestTimeout: 10 * SECOND,
    // Callers retry for themselves, and know when to give up.
    retry: { retries: 2, initialRetryTime: 50, maxRetryTime: 500 },
  });

/** Kafka's error types, however deep kafkajs has wrapped them. */
export function errorTypes(error: unknown): string[] {
  if (typeof error !== 'object' || error === null) return [];
  const { type, cause, errors = [] } = error as { type?: string; cause?: unknown; errors?: unknown[] };
  return [...(type ? [type] : []), ...[cause, ...errors].flatMap(errorTypes)];
}

const ELECTING = [
  'GROUP_LOAD_IN_PROGRESS',
  'GROUP_COORDINATOR_NOT_AVAILABLE',
  'NOT_COORDINATOR_FOR_GROUP',
  'LEADER_NOT_AVAILABLE',
  'NOT_LEADER_FOR_PARTITION',
  'REBALANCE_IN_PROGRESS',
  'ILLEGAL_GENERATION',
];

/** The broker is there, but a leader, a coordinator or a group's members are still being chosen. */
export const isElecting = (error: unknown): boolean =>
  (error instanceof Error && error.name === 'KafkaJSGroupCoordinatorNotFound') ||
  errorTypes(error).some((type) => ELECTING.includes(type));

export const isMissingTopic = (error: unknown): boolean =>
  errorTypes(error).includes('UNKNOWN_TOPIC_OR_PARTITION');

/** Kafka's errors do not say which topic they mean, so this names those that the call was about. */
export function translate(error: unknown, topics: string[] = []): unknown {
  const named = topics.join(' or ');
  const refusal = errorTypes(error).find((type) => type.endsWith('_AUTHORIZATION_FAILED'));
  if (refusal)
    return new NotPermitted(
      `Kafka refused this account${named && ` on ${named}`}: ${refusal}. If it is one of Writ's services, add its ACLs with: writ provision --apply`,
      {
        cause: error,
      },
    );
  if (named && isMissingTopic(error))
    return new Error(
      `The topic ${named} does not exist. If it is one of Writ's, make it with: writ provision --apply`,
      { cause: error },
    );
  return error;
}
