import { readFileSync } from 'node:fs';
import { z } from 'zod';
import {
  decodeText,
  DEFAULT_PREFIX,
  InvalidInput,
  messageOf,
  type BusSettings,
  type KafkaSettings,
} from '#contracts';
import { commaList } from './environment.js';

export const PemFile = z
  .string()
  .transform((path, context) => {
    try {
      return decodeText(readFileSync(path));
    } catch (error) {
      context.addIssue({ code: 'custom', message: messageOf(error) });
      return z.NEVER;
    }
  })
  .pipe(z.string().includes('-----BEGIN ', 'must be in PEM'));

export const KafkaEnvironment = z.object({
  WRIT_TOPIC_PREFIX: z
    .string()
    .regex(/^[a-z0-9][a-z0-9.-]{0,62}$/)
    .default(DEFAULT_PREFIX)
    .describe("The start of every topic's name"),
  WRIT_KAFKA_BROKERS: commaList(z.string().regex(/^.+:\d+$/, 'must be host:port'))
    .optional()
    .describe('A list of `host:port`. Required for Kafka'),
  WRIT_KAFKA_TLS: z
    .stringbool()
    .optional()
    .describe('On by default, except on loopback. `true`, or any of the three files, turns it on there too'),
  WRIT_KAFKA_CA_FILE: PemFile.optional().describe('The authorities to trust instead of the public ones'),
  WRIT_KAFKA_CERT_FILE: PemFile.optional().describe('A client certificate'),
  WRIT_KAFKA_KEY_FILE: PemFile.optional().describe("That certificate's key"),
  WRIT_KAFKA_MECHANISM: z
    .enum(['plain', 'scram-sha-256', 'scram-sha-512'])
    .default('scram-sha-256')
    .describe('Or `scram-sha-512` or `plain`'),
  WRIT_KAFKA_USERNAME: z
    .string()
    .optional()
    .describe('Required for Kafka. It also names the consumer groups'),
  WRIT_KAFKA_PASSWORD: z
    .string()
    .optional()
    .describe('Required for Kafka, unless there is a client certificate'),
});

export const DatabaseEnvironment = z.object({
  WRIT_DATABASE_URL: z
    .url({ protocol: /^postgres(ql)?$/ })
    .describe("PostgreSQL, with the service's own role"),
});

export const BusEnvironment = z.object({
  WRIT_BUS: z.enum(['kafka', 'embedded']).default('kafka').describe('Or `embedded`'),
  ...KafkaEnvironment.shape,
  ...DatabaseEnvironment.shape,
});

/** @throws InvalidInput */
export function kafkaSettings(environment: z.infer<typeof KafkaEnvironment>): KafkaSettings {
  const {
    WRIT_KAFKA_BROKERS: brokers,
    WRIT_KAFKA_USERNAME: username,
    WRIT_KAFKA_PASSWORD: password,
    WRIT_KAFKA_MECHANISM: mechanism,
    WRIT_KAFKA_TLS: tls,
    WRIT_KAFKA_CA_FILE: ca,
    WRIT_KAFKA_CERT_FILE: cert,
    WRIT_KAFKA_KEY_FILE: key,
  } = environment;
  if (!brokers || !username || !(password ?? cert)) {
    throw new InvalidInput(
      'WRIT_KAFKA_BROKERS, WRIT_KAFKA_USERNAME and WRIT_KAFKA_PASSWORD or WRIT_KAFKA_CERT_FILE are required for Kafka',
    );
  }
  if (!cert !== !key) throw new InvalidInput('WRIT_KAFKA_CERT_FILE and WRIT_KAFKA_KEY_FILE go together');
  const files = (ca ?? cert) === undefined ? undefined : { ca, cert, key };
  if (files && tls === false) throw new InvalidInput('WRIT_KAFKA_TLS is false, but a certificate is given');
  return {
    brokers,
    ssl: files ?? tls,
    ...(password ? { sasl: { mechanism, username, password } } : { account: username }),
  };
}

/** @throws InvalidInput */
export const busSettings = (environment: z.infer<typeof BusEnvironment>): BusSettings =>
  environment.WRIT_BUS === 'embedded'
    ? { bus: 'embedded', postgres: environment.WRIT_DATABASE_URL }
    : { bus: 'kafka', kafka: kafkaSettings(environment) };
