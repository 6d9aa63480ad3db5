import { z } from 'zod';
import { durationUpTo, Id, LIMITS } from '#contracts/base';
import type { KindSchema } from '../shared/kind-schema.js';

/** The parameters that Writ fills from the grant, so that no argument can forge them. */
const BOUND_VALUES = ['tenant', 'user', 'agent', 'task'] as const;
export type BoundValue = (typeof BOUND_VALUES)[number];

export const QueryParameter = z.union(
  [Id, z.strictObject({ json: Id }), z.strictObject({ writ: z.enum(BOUND_VALUES) })],
  `must be an argument's name, {json: name}, or {writ: ${BOUND_VALUES.join(' | ')}}`,
);
export type QueryParameter = z.infer<typeof QueryParameter>;

export const QueryCall = z.strictObject({
  sql: z
    .string()
    .max(20_000)
    .refine((sql) => !sql.includes('\0') && sql.isWellFormed(), 'must not contain NUL or half a character'),
  /** What $1, $2 and so on stand for. */
  parameters: z.array(QueryParameter).max(200).default([]),
  writes: z.boolean().default(false),
  /** A read is cut off at this many rows. A write that changes or returns more is rolled back. */
  maxRows: z.int().min(1).max(10_000).default(100),
  /** The statement's time limit. The connector's timeout, for the whole call, applies too. */
  timeout: durationUpTo(LIMITS.connectorTimeout).optional(),
});
export type QueryCall = z.infer<typeof QueryCall>;

export const postgresSchema = {
  fields: { query: QueryCall.optional() },
  schemes: { postgres: { auth: ['none', 'basic'], carriesHeaders: false, allowsPlaintext: true } },
  hasOutcomes: false,
  isOAuthResource: false,
} as const satisfies KindSchema;
