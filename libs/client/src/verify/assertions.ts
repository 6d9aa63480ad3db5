import { z } from 'zod';
import {
  AuditRecord,
  AUTHORITY_OWNERS,
  Passkeys,
  RecordDetails,
  type KeptAssertion,
  type Passkey,
  type Signed,
} from '#contracts';
import { subjectOfConsent, type Subject } from '#contracts/statements';
import { assertionFault, type Keyring } from '#crypto';
import type { Entry } from './entry.js';
import { dateOf } from './retirement.js';
import { demand, readGenuine, validateOpenly } from './signed.js';

const Enrolled = z.object({ kind: z.string(), tenant: z.string(), body: Passkeys });
const Details = RecordDetails.pick({ consent: true });
const Answered = AuditRecord.pick({
  tenant: true,
  intentId: true,
  principal: true,
  tool: true,
  fingerprint: true,
  decisions: true,
  approval: true,
});

function keysOf(user: string, tenant: string, changes: Signed[], keyring: Keyring): Passkey[] {
  return changes.flatMap((signed) => {
    const change = readGenuine(
      Enrolled,
      signed,
      (by) => by === AUTHORITY_OWNERS.passkeys,
      'passkey',
      keyring,
    );
    keyring.requireInTime(signed.payload, signed.signature, dateOf(signed));
    return change.kind === 'passkeys' && change.tenant === tenant && change.body.user === user
      ? change.body.keys
      : [];
  });
}

/**
 * Verifies the assertions of a call that dispatch allowed, against keys that `grants` signed, and returns whether it
 * has any. They cover a value only through a digest, so redaction and erasure take nothing from this.
 * A forgery that dispatch refused is part of a true record, and so is no fault of the export.
 * @param entry has passed `checkEntry`
 * @throws InvalidInput
 */
export async function checkAssertions(
  { content, details, passkeys = [] }: Pick<Entry, 'content' | 'details' | 'passkeys'>,
  keyring: Keyring,
): Promise<boolean> {
  const { tenant, intentId, principal, tool, fingerprint, decisions, approval } = validateOpenly(
    Answered,
    content,
  );
  const allowed = decisions.filter(({ by, verdict }) => by === 'dispatch' && verdict === 'allow');
  if (allowed.length === 0) return false;

  const verify = async (user: string, assertion: KeptAssertion, subject: Subject): Promise<void> => {
    const fault = await assertionFault(
      assertion,
      keysOf(user, tenant, passkeys, keyring),
      { tenant, user },
      subject,
    );
    demand(fault === undefined, `the yes of ${user} is not proved by its assertion. ${fault ?? ''}`);
  };
  const signers = new Set<string>();
  for (const { user, assertion } of approval?.approvers ?? []) {
    if (!assertion) continue;
    await verify(user, assertion, { kind: 'approval', id: intentId, fingerprint: fingerprint ?? '' });
    signers.add(user);
  }
  demand(
    allowed.every(({ requirements }) =>
      requirements.every(({ passkey, count }) => !passkey || signers.size >= count),
    ),
    'it lacks an assertion that a rule required',
  );

  const consent = approval?.consent;
  if (!consent?.assertion) return signers.size > 0;
  const whole = Details.safeParse(details).data?.consent;
  // One that was stored with no digest of its bounds can be proved only with them.
  if (!details && !consent.boundsDigest) return signers.size > 0;
  const subject = await subjectOfConsent(whole ?? consent, whole ? undefined : consent.boundsDigest);
  await verify(consent.givenBy, consent.assertion, subject);
  demand(
    consent.principal === principal && consent.tools.some(({ name }) => name === tool),
    'its consent was signed for other calls',
  );
  return true;
}
