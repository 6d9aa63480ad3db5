import type { AuditFilters, AuditRecord } from '#contracts';
import { wouldOf } from '#contracts/statements';
import { auditTagsOf } from '#domain';

type Values = Record<keyof AuditFilters, string | null | undefined | (string | undefined)[]>;

/** Lower case, by way of upper case, so that letters with two lower-case forms, like sigma, have one. */
export const foldCase = (text: string): string => text.toLowerCase().toUpperCase().toLowerCase();

/** The tenant is part of each term, so that the index never leads into another's records. */
export function termsFor(tenant: string, values: Partial<Values>): string[] {
  const terms: string[] = [];
  for (const [filter, value] of Object.entries(values))
    for (const each of Array.isArray(value) ? value : [value])
      if (each) terms.push(`${tenant} ${filter} ${filter === 'resource' ? foldCase(each) : each}`);
  return terms;
}

/** A record needs no term for its intent's id, which is its key. */
export function termsOf(record: AuditRecord): string[] {
  const { requestId, principal, session, task, tool, traceId, chain, approval, outcome } = record;
  const values: Omit<Values, 'intentId'> = {
    requestId,
    principal,
    session,
    task,
    tool,
    traceId,
    actor: record.actor,
    grant: chain.map(({ id }) => id),
    resource: record.resources,
    status: outcome?.status,
    reason: outcome?.reason.code,
    approver: [
      ...[...(approval?.approvers ?? []), approval?.rejectedBy].map((vote) => vote?.user),
      approval?.consent?.givenBy,
    ],
    consent: approval?.consent?.id,
    tag: record.decisions.flatMap(({ obligations }) => auditTagsOf(obligations)),
    externalId: outcome?.externalId,
    would: wouldOf(record),
  };
  return termsFor(record.tenant, values);
}
