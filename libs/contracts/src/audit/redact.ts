import { z } from 'zod';
import { Display } from '../approvals/approvals.js';
import { Consent } from '../approvals/consents.js';
import { AuditRecord } from './audit.js';
import { RECORD_FIELDS, RECORD_KEYS } from './record-fields.js';

/** A row's `redacted`, whatever the type of its field. */
type Rule = 'kept' | ((value: never) => unknown) | { [part: string]: Rule };

function apply(rule: Rule, value: unknown): unknown {
  if (typeof rule === 'function') return rule(value as never);
  if (rule === 'kept' || !value) return value;
  const parts: Record<string, unknown> = { ...value };
  for (const [part, each] of Object.entries(rule)) parts[part] = apply(each, parts[part]);
  return parts;
}

const takesOut = (rule: Rule): boolean =>
  typeof rule === 'function' || (rule !== 'kept' && Object.values(rule).some(takesOut));

const SENSITIVE_KEYS = RECORD_KEYS.filter((key) => takesOut(RECORD_FIELDS[key].redacted));
const RULES = Object.fromEntries(SENSITIVE_KEYS.map((key) => [key, RECORD_FIELDS[key].redacted]));

/** The record as it is sealed, and as an auditor without `auditor-sensitive` reads it. */
export const redactRecord = (record: AuditRecord): AuditRecord => ({
  ...(apply(RULES, record) as AuditRecord),
  redacted: true,
});

/**
 * The fields that redaction changes, whole, and of the approval only its display and consent. Erasure deletes this.
 * The salt keeps the leaf's digest of it from confirming a guess.
 */
export const RecordDetails = AuditRecord.omit({ approval: true })
  .partial()
  .extend({ salt: z.string(), display: Display.nullable(), consent: Consent.optional() });
export type RecordDetails = z.infer<typeof RecordDetails>;

const sensitiveIn = (fields: { [Key in keyof AuditRecord]?: unknown }): Partial<AuditRecord> =>
  Object.fromEntries(SENSITIVE_KEYS.filter((key) => key in fields).map((key) => [key, fields[key]]));

export function detailsOf(record: AuditRecord, salt: string): RecordDetails {
  const { approval, ...fields } = sensitiveIn(record);
  return { ...fields, salt, display: approval?.display ?? null, consent: approval?.consent };
}

/** Takes only what redaction took, so that details can never overrule the rest of a sealed record. */
export const withDetails = (
  record: AuditRecord,
  { display, consent, ...fields }: RecordDetails,
): AuditRecord => ({
  ...record,
  ...sensitiveIn(fields),
  redacted: false,
  approval: record.approval &&
    display && { ...record.approval, display, consent: consent ?? record.approval.consent },
});
