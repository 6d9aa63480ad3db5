import { z } from 'zod';
import {
  AUDIT_SCHEMA,
  JsonObject,
  orInvalid,
  parseCall,
  wellFormed,
  type AuditRecord,
  type Decision,
  type Document,
  type Revalidation,
} from '#contracts';
import type { DocumentOf } from '#dossier';
import { inOrder, timelineOf } from './timeline.js';

const Submitted = z.object({ data: z.object({ arguments: JsonObject }) });

function rulingOf(document: Decision | Revalidation): AuditRecord['decisions'][number] {
  const {
    kind,
    at,
    verdict,
    reason,
    decidedBy,
    risk,
    obligations,
    requirements,
    bundleVersion,
    authorityPosition,
  } = document;
  return {
    by: kind === 'decision' ? 'policy' : 'dispatch',
    at,
    verdict,
    reason,
    decidedBy,
    risk,
    obligations,
    requirements,
    bundleVersion,
    authorityPosition,
  };
}

/**
 * One intent's record. It depends on which documents there are, and not on the order they came in.
 * @param intent the workload's text
 * @param known the documents, by digest
 */
export function correlate(intent: string, decision: Decision, known: Map<string, Document>): AuditRecord {
  const documents = [...known]
    .sort(([digest, a], [other, b]) => inOrder(a, b) || digest.localeCompare(other))
    .map(([, document]) => document);
  const all = <Kind extends Document['kind']>(kind: Kind): DocumentOf<Kind>[] =>
    documents.filter((document): document is DocumentOf<Kind> => document.kind === kind);

  const {
    intentId,
    requestId,
    tenant,
    integration,
    principal,
    actor,
    task,
    purpose,
    chain,
    exposure,
    effect,
  } = decision;
  const [approval] = all('approval');
  const outcome = all('outcome').at(-1);
  const issued = all('issuance').filter(({ refusal }) => !refusal);
  const used = all('revalidation').findLast(({ issuanceId }) => issuanceId)?.issuanceId;
  const issuance = issued.find(({ id }) => id === used) ?? issued.at(-1);

  return wellFormed<AuditRecord>({
    schema: AUDIT_SCHEMA,
    intentId,
    requestId,
    tenant,
    integration,
    principal,
    actor,
    instance: decision.instance ?? null,
    session: decision.session ?? null,
    task,
    purpose,
    traceId: decision.traceparent?.split('-')[1] ?? null,
    trigger: decision.trigger ?? null,
    chain,
    tool: decision.tool ?? null,
    toolVersion: effect?.toolVersion ?? null,
    category: effect?.category ?? null,
    dataClass: decision.dataClass,
    resources: effect?.resources ?? [],
    fingerprint: decision.fingerprint ?? null,
    salts:
      decision.salt === undefined
        ? undefined
        : { fingerprint: decision.fingerprintSalt, result: decision.salt },
    arguments:
      effect?.arguments ??
      Submitted.safeParse(orInvalid(() => parseCall(intent))).data?.data.arguments ??
      null,
    unverified: decision.unverified ?? null,
    redacted: false,
    exposure,
    decisions: [decision, ...all('revalidation')].map(rulingOf),
    approval: approval ? withoutHeading(approval) : null,
    credential: issuance ? { audience: issuance.audience, issuanceId: issuance.id } : null,
    outcome: outcome ? { ...withoutHeading(outcome), externalId: outcome.externalId ?? null } : null,
    timeline: timelineOf(documents),
    revision: documents.length,
    complete: outcome?.follows.every((digest) => known.has(digest)) ?? false,
  });
}

function withoutHeading<Each extends Document & { follows?: unknown; salt?: unknown }>({
  kind,
  intentId,
  follows,
  salt,
  ...content
}: Each) {
  return content;
}
