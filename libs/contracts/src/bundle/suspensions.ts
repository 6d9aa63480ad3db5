import { z } from 'zod';
import { PageQuery } from '../base/pages.js';
import { Digest, Id, Json, Text } from '../base/primitives.js';

const SuspensionStatus = z.enum(['suspended', 'lifted']);

/** A version of a tool that its server no longer offers as it was pinned. */
export const ToolSuspension = z.object({
  /** The tool's version. */
  id: Digest,
  tool: z.string(),
  connector: z.string(),
  status: SuspensionStatus,
  /** False once the bundle has another version of the tool, which this suspension does not affect. */
  current: z.boolean(),
  suspendedAt: z.string(),
  /** The call that found the change. */
  intentId: z.string(),
  /** The pin, with the description and the schema that the bundle has. */
  pinned: z.object({ pin: Digest, description: z.string().optional(), inputSchema: Json }),
  /** Null if the server no longer lists it. Text that is too long to keep is left out. */
  offered: z
    .object({ pin: Digest, description: z.string().optional(), inputSchema: Json.optional() })
    .nullable(),
  /** A definition that a policy administrator allows besides the pinned one. */
  accepted: Digest.optional(),
  lifted: z.object({ by: z.string(), at: z.string(), comment: z.string().optional() }).optional(),
});
export type ToolSuspension = z.infer<typeof ToolSuspension>;

export const SuspensionQuery = PageQuery.extend({ status: SuspensionStatus.optional(), tool: Id.optional() });
export type SuspensionQuery = z.infer<typeof SuspensionQuery>;

export const LiftRequest = z.strictObject({
  /** The offered pin that the administrator reviewed. Without it, the server must be back to the pinned definition. */
  accept: Digest.optional(),
  comment: Text.optional(),
});
export type LiftRequest = z.infer<typeof LiftRequest>;
