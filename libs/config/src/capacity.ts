import { z } from 'zod';
import { Duration, LIMITS, MIB } from '#contracts';

const most = (otherwise: number) => z.coerce.number().int().min(1).default(otherwise);

const rate = (otherwise: string) =>
  z
    .string()
    .regex(/^[1-9]\d{0,11}\/[1-9]\d{0,7}[smhd]$/, 'must be a number and a duration, like 1000/10s')
    .transform((text) => ({ calls: Number.parseInt(text), per: Duration.parse(text.split('/')[1]) }))
    .prefault(otherwise);

/** The limits that an operator sets. They protect the deployment, so no tenant's bundle can raise them. */
export const CapacityEnvironment = z.object({
  WRIT_INTENT_RATE: rate('200000/10s'),
  WRIT_REQUEST_RATE: rate('100000/10s'),
  WRIT_MAX_GRANTS_PER_TENANT: most(1_000_000),
  WRIT_MAX_GRANTS_PER_TASK: most(10_000),
  WRIT_MAX_CONSENTS_PER_TENANT: most(100_000),
  WRIT_MAX_CONSENTS_PER_PERSON: most(1000),
  WRIT_MAX_PENDING_PER_TENANT: most(100_000),
  WRIT_MAX_PARKED_PER_CONNECTOR: most(250_000),
  WRIT_BODY_MEMORY_MIB: z.coerce
    .number()
    .int()
    .min(LIMITS.attachmentBytes / MIB)
    .default(128),
});
export type CapacityEnvironment = z.infer<typeof CapacityEnvironment>;
