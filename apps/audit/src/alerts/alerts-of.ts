import type { Alert, AuditRecord, OpenReason } from '#contracts';

/** A failed call raises an alert only if it was aimed where it may not go. */
const ALARMING_FAILURES = ['destination_refused', 'redirect_refused'];

function alertAbout(record: AuditRecord, occasion: string, reason: OpenReason): Alert {
  const { intentId, requestId, tenant, principal, actor, task, tool, chain, outcome, decisions } = record;
  return {
    id: `${intentId}/${occasion}`,
    at: outcome?.at ?? decisions[0]?.at ?? '',
    tenant,
    reason,
    intentId,
    requestId,
    principal,
    actor,
    task,
    tool: tool ?? undefined,
    chain: chain.map((link) => ({ id: link.id, actor: link.actor })),
  };
}

export const brokenChain = (message: string): OpenReason => ({ code: 'broken_chain', message });

function gapIn({ complete, outcome, decisions, approval }: AuditRecord): string | undefined {
  if (!complete)
    return 'It has an outcome, but a document or a grant that it depends on never reached audit.';
  if (outcome?.status === 'denied') return undefined;
  if (!decisions.some(({ by, verdict }) => by === 'dispatch' && verdict === 'allow'))
    return 'It was attempted, but no revalidation allowed it.';
  const isUnapproved = decisions[0]?.verdict !== 'allow' && approval?.status !== 'approved';
  return isUnapproved ? 'It was attempted, but policy did not allow it and nobody approved it.' : undefined;
}

/** The alerts that an ended record raises. */
export function alertsOf(record: AuditRecord): Alert[] {
  if (!record.outcome) return [];
  const { status, reason, sequence } = record.outcome;
  // Credentials raises its own alert for a credential in content, which can name the secret.
  const isAlarming =
    (status === 'denied' && reason.code !== 'credential_in_content') ||
    status === 'unknown' ||
    ALARMING_FAILURES.includes(reason.code);
  const gap = gapIn(record);
  return [
    ...(isAlarming ? [alertAbout(record, `outcome/${sequence}`, reason)] : []),
    ...(gap === undefined ? [] : [alertAbout(record, 'broken', brokenChain(gap))]),
  ];
}
