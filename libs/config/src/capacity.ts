import { z } from 'zod';
import { Duration, LIMITS, MIB } from '#contracts';

const atMost = (otherwise: number) => z.coerce.number().int().min(1).default(otherwise);

const rate = (otherwise: string) =>
  z
    .string()
    .regex(/^[1-9]\d{0,11}\/[1-9]\d{0,7}[smhd]$/, 'must be a number and a duration, like 1000/10s')
    .transform((text) => ({ calls: Number.parseInt(text), per: Duration.parse(text.split('/')[1]) }))
    .prefault(otherwise);

/** The limits that an operator sets. They protect the deployment, so no tenant's bundle can raise them. */
export const CapacityEnvironment = z.object({
  WRIT_INTENT_RATE: rate('200000/10s').describe(
    "A tenant's new intents, by HTTP and Kafka, at each replica of `policy`",
  ),
  WRIT_REQUEST_RATE: rate('100000/10s').describe(
    "A tenant's other HTTP requests, at each replica of each service",
  ),
  WRIT_MAX_GRANTS_PER_TENANT: atMost(1_000_000).describe('Live tasks, delegations, schedules and runs'),
  WRIT_MAX_GRANTS_PER_TASK: atMost(10_000).describe('Those of one task or schedule, itself included'),
  WRIT_MAX_CONSENTS_PER_TENANT: atMost(100_000).describe(
    'Standing consents that are neither withdrawn nor expired',
  ),
  WRIT_MAX_CONSENTS_PER_PERSON: atMost(1000).describe('Those that one person gave'),
  WRIT_MAX_PENDING_PER_TENANT: atMost(100_000).describe('Approval requests and plans that wait'),
  WRIT_MAX_PARKED_PER_CONNECTOR: atMost(250_000).describe(
    "One connector's intents in `dispatch`, and likewise those that wait in `credentials`",
  ),
  WRIT_BODY_MEMORY_MIB: z.coerce
    .number()
    .int()
    .min(LIMITS.attachmentBytes / MIB)
    .default(128)
    .describe(
      'Uploads in one process at once, for all tenants. Other bodies over 64 KiB have as much again, and so does `/mcp`',
    ),
});
export type CapacityEnvironment = z.infer<typeof CapacityEnvironment>;
