import { readLines, verifyEvidence } from '#client';
import { Jwks } from '#contracts';
import type { LocalTenant } from '../../../apps/demo/src/local-tenant.js';
import type { Round } from './summary.js';

export interface AuditCheck {
  summary: string;
  faults: string[];
}

/** Every decision must come out the same when it is made again, and every record must verify. */
export async function checkAudit(tenant: LocalTenant, rounds: Round[]): Promise<AuditCheck> {
  const { reports, ledger, url } = await tenant.signInAsAdmin();
  const replies = rounds.flatMap(({ played }) => played.map(({ reply }) => reply));
  // Policy rules on each call, and dispatch on each that policy did not deny.
  const rulings = replies.length + replies.filter(({ status }) => status !== 'denied').length;

  const faults: string[] = [];
  const { same, different } = await reports.replay({}, ({ intentId, by, now }) =>
    faults.push(`${intentId}: ${by} would now differ in ${now.differs?.join(', ') ?? ''}`),
  );
  if (same + different < rulings)
    faults.push(`Only ${same + different} of ${rulings} decisions were replayed.`);

  const keys = Jwks.parse(await (await fetch(`${url}/.well-known/jwks.json`)).json());
  const {
    counts,
    faults: unverified,
    unproved,
  } = await verifyEvidence(readLines(await ledger.evidence()), { keys });
  faults.push(...[...unverified, ...unproved].map(({ id = 'the log', message }) => `${id}: ${message}`));
  if (counts.whole !== replies.length)
    faults.push(`Only ${counts.whole} of ${replies.length} records verify.`);

  return {
    faults,
    summary: `Recomputed ${same + different} decisions, of which ${different} differ. ${counts.whole} records verify offline.`,
  };
}
