import {
  toTime,
  type ConsentItem,
  type Exposure,
  type Notice,
  type PlanItem,
  type PlanProgress,
} from '#contracts';
import { digestJson } from '#crypto';
import { defaultApprover, type Authority } from '#domain';
import { planDisplayOf } from './plan-display.js';
import type { PlanRow } from './plan.entity.js';

/** Computed and never stored, so that a yes covers the terms that were shown even if the row was tampered with. */
export const fingerprintOf = ({ id, terms }: PlanRow): string => digestJson({ id, terms });

export const progressOf = (row: PlanRow, consent?: ConsentItem): PlanProgress => ({
  id: row.id,
  requestId: row.requestId,
  status: row.status,
  fingerprint: fingerprintOf(row),
  expiresAt: row.expiresAt.toISOString(),
  consent,
});

export const planItemOf = (row: PlanRow, exposure: Exposure, consent?: ConsentItem): PlanItem => ({
  ...progressOf(row, consent),
  terms: row.terms,
  display: planDisplayOf(row.terms, exposure),
  vote: row.vote ?? undefined,
  createdAt: row.createdAt.toISOString(),
});

export function noticeOf(row: PlanRow, authority: Authority, now: number): Notice {
  const { tenant, id, status } = row;
  const { task, principal, actor, tools } = row.terms;
  return {
    kind: 'plan',
    tenant,
    id,
    status,
    at: toTime(now),
    fingerprint: fingerprintOf(row),
    expiresAt: row.expiresAt.toISOString(),
    approvers: [{ user: defaultApprover(row, authority) }],
    details: { task, principal, actor, tools: tools.map(({ name }) => name) },
  };
}
