import { z } from 'zod';
import { LIMITS } from '../base/limits.js';
import { Id } from '../base/primitives.js';

export const CATEGORIES = ['read', 'write', 'delete', 'send', 'funds', 'production', 'persistent'] as const;
export type Category = (typeof CATEGORIES)[number];

/** From the weakest to the strongest. */
export const EFFECT_LEVELS = ['read', 'write', 'high_impact'] as const;
export type EffectLevel = (typeof EFFECT_LEVELS)[number];

export const Resource = z
  .string()
  .max(LIMITS.resourceLength, { abort: true })
  .regex(
    /^[\w.-]+:[^/\p{Cc}]+(\/[^/\p{Cc}]+)*$/u,
    'must look like type:segment/segment, with no empty segment',
  )
  .refine(
    (resource) => resource.split('/').length <= LIMITS.resourceSegments,
    `must have at most ${LIMITS.resourceSegments} segments`,
  );

export const ResourcePattern = Resource.refine(
  (pattern) => !/(^[^:]*:|\/)\*\*\//.test(pattern),
  '** can only be the last segment',
);

export const Permissions = z
  .array(z.strictObject({ scopes: z.array(Id), resources: z.array(ResourcePattern) }))
  .refine(
    (entries) =>
      entries.reduce((pairs, entry) => pairs + entry.scopes.length * entry.resources.length, 0) <=
      LIMITS.permissionPairs,
    `must hold at most ${LIMITS.permissionPairs} pairs of a scope and a resource`,
  );
export type Permissions = z.infer<typeof Permissions>;

const review = {
  /** What was accepted but matches nothing yet, each with its field. Absent if there is none. */
  unmatched: z.array(z.string()).optional(),
};

/** The answer to a request that gives permissions. */
export const reviewed = <Shape extends z.ZodRawShape>(answer: z.ZodObject<Shape>) => answer.extend(review);
export type Reviewed<Answer> = Answer & { unmatched?: string[] | undefined };
