import type { ConsentItem, Exposure, PlanItem, PlanProgress } from '#contracts';
import { digestJson } from '#crypto';
import { planDisplayOf } from './plan-display.js';
import type { PlanRow } from './plan.entity.js';

/** Never stored, so that a yes covers the terms that were shown, whatever became of the table. */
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
