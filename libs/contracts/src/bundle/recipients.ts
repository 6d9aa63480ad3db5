import { z } from 'zod';
import { Address } from '../base/addresses.js';
import { LIMITS } from '../base/limits.js';

export const GroupRequest = z.strictObject({
  /** People, or other groups. */
  members: z.array(Address).max(LIMITS.recipients),
  /** False when mail to it may reach people whom `members` does not name. */
  freezable: z.boolean().default(true),
});
export type GroupRequest = z.infer<typeof GroupRequest>;

export const Group = z.object({ address: z.string(), revision: z.int(), ...GroupRequest.shape });
export type Group = z.infer<typeof Group>;

export const Recipient = z.object({
  address: z.string(),
  domain: z.string(),
  external: z.boolean(),
  /** The group that the call named, or empty if it named this address itself. */
  via: z.string(),
  /**
   * How many members a group has. Present only where the group is shown in their place, to a reader who may not see
   * them.
   */
  count: z.int().optional(),
});
export type Recipient = z.infer<typeof Recipient>;
