import { domainToASCII } from 'node:url';
import { z } from 'zod';
import { LIMITS } from '../base/limits.js';

/** In lower-case ASCII, so that a look-alike of an internal domain cannot pass for it. */
export const Domain = z
  .string()
  .regex(/^[\p{L}\p{M}\p{N}.-]+$/u, 'must be a domain name')
  .transform((domain) => domainToASCII(domain))
  .pipe(
    z
      .string()
      .max(253)
      .regex(/^[a-z\d-]+(\.[a-z\d-]+)*$/, 'must be a domain name'),
  );

// No % or !, by which a mail server can be told to pass a message on to somewhere else.
const MAILBOX = /^([\w#$&'*+/=?^`{|}~-]+(?:\.[\w#$&'*+/=?^`{|}~-]+)*)@([^@]+)$/;

/** One plain mail address, in its one spelling. */
export const Address = z
  .string()
  .max(254, { abort: true })
  .transform((text, context) => {
    const [, local, domain] = MAILBOX.exec(text.trim()) ?? [];
    const ascii = Domain.safeParse(domain).data;
    if (local !== undefined && ascii !== undefined) return `${local.toLowerCase()}@${ascii}`;
    context.addIssue({ code: 'custom', message: 'must be one plain address like name@example.com' });
    return z.NEVER;
  });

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
  /** Only for a reader who may not see a group's members, so that the group stands for them: how many they are. */
  count: z.int().optional(),
});
export type Recipient = z.infer<typeof Recipient>;
