import { domainToASCII } from 'node:url';
import { z } from 'zod';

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
