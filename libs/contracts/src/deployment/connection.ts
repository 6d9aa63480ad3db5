import { z } from 'zod';

export const KafkaSettings = z.object({
  brokers: z.array(z.string()).min(1),
  /**
   * In PEM: the authorities to trust, and the client's own certificate and key. Left out, every broker that is not on
   * loopback is reached over TLS.
   */
  ssl: z
    .union([z.boolean(), z.object({ ca: z.string(), cert: z.string(), key: z.string() }).partial()])
    .optional(),
  /** The account's name, where a certificate signs it in and not `sasl`. */
  account: z.string().optional(),
  sasl: z
    .object({
      mechanism: z.enum(['plain', 'scram-sha-256', 'scram-sha-512']),
      username: z.string(),
      password: z.string(),
    })
    .optional(),
});
export type KafkaSettings = z.infer<typeof KafkaSettings>;

export const BusSettings = z.discriminatedUnion('bus', [
  z.object({ bus: z.literal('kafka'), kafka: KafkaSettings }),
  z.object({ bus: z.literal('embedded'), postgres: z.string() }),
]);
export type BusSettings = z.infer<typeof BusSettings>;

/** `connection.json`, which `writ up` writes. Its accounts are the local admin's. */
export const Connection = BusSettings.and(
  z.object({
    url: z.string(),
    postgres: z.string(),
    pids: z.record(z.string(), z.array(z.int())),
    /** The development issuer, and the file that holds its private key. */
    issuer: z.object({ url: z.string(), keyFile: z.string() }),
  }),
);
export type Connection = z.infer<typeof Connection>;
