import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { groupBy } from '#async';
import type { AuditRecord } from '#contracts';
import type { Evidence } from './evidence.js';
import type { Played } from './replay.js';

const ShopBody = z.object({ receipt: z.string(), answer: z.unknown() });

function* differ(what: string, actual: unknown, expected: unknown): Generator<string> {
  if (!isDeepStrictEqual(actual, expected)) {
    yield `${what} should be ${JSON.stringify(expected)}, but is ${JSON.stringify(actual)}`;
  }
}

const bodyOf = ({ reply }: Played): z.infer<typeof ShopBody> | undefined =>
  ShopBody.safeParse(reply.result?.body).data;

function* ofCall(played: Played, { received }: Evidence, withPlans: boolean): Generator<string> {
  const { expected, reply, prompted } = played;
  const body = bodyOf(played);
  yield* differ('the outcome', [reply.status, reply.reason.code], [expected.status, expected.reason]);
  yield* differ('whether it asked for approval', prompted, expected.needsApproval && !withPlans);
  yield* differ('the result', body?.answer, expected.answer);
  yield* differ(
    'what the shop received',
    body && received.get(body.receipt),
    expected.answer && expected.call,
  );
}

function* ofRecords(played: Played, records: AuditRecord[], withPlans: boolean): Generator<string> {
  const { expected, reply, principal } = played;
  yield* differ('the number of audit records', records.length, 1);
  for (const { intentId, complete, outcome, approval, ...record } of records) {
    yield* differ('whether its record is complete', complete, true);
    yield* differ(
      'the recorded intent',
      [intentId, record.principal, record.tool],
      [reply.intentId, principal, expected.call.tool],
    );
    yield* differ('the recorded arguments', record.arguments, expected.call.arguments);
    yield* differ(
      'the recorded outcome',
      [outcome?.status, outcome?.reason.code],
      [expected.status, expected.reason],
    );
    yield* differ(
      'the recorded approvers',
      approval?.approvers.map(({ user }) => user),
      expected.needsApproval ? (withPlans ? [] : [principal]) : undefined,
    );
    yield* differ(
      'the recorded plan',
      approval?.consent && [approval.consent.holder, approval.consent.givenBy],
      expected.needsApproval && withPlans ? [played.task, principal] : undefined,
    );
    if (expected.status === 'succeeded')
      yield* differ('the recorded receipt', outcome?.externalId, bodyOf(played)?.receipt);
  }
}

/** Every way in which a replay departs from what the data implies. */
export function* mismatches(calls: Played[], evidence: Evidence, withPlans: boolean): Generator<string> {
  const records = groupBy(evidence.records, ({ requestId }) => requestId);
  for (const played of calls) {
    const { requestId } = played.expected;
    for (const fault of [
      ...ofCall(played, evidence, withPlans),
      ...ofRecords(played, records.get(requestId) ?? [], withPlans),
    ]) {
      yield `${requestId}: ${fault}`;
    }
  }

  // Each call that should arrive has a receipt of its own, so with equal totals nothing came twice or unasked.
  const arriving = calls.filter(({ expected }) => expected.answer);
  const receipts = new Set(arriving.map((played) => bodyOf(played)?.receipt));
  yield* differ('the number of receipts', receipts.size, arriving.length);
  yield* differ('the number of shop requests', evidence.arrivals, arriving.length);
  const held = calls.filter(({ expected }) => expected.needsApproval);
  yield* differ('the number of approval requests', evidence.approvals.length, withPlans ? 0 : held.length);
  yield* differ(
    'the number of plans',
    evidence.plans.length,
    withPlans ? new Set(held.map(({ task }) => task)).size : 0,
  );
  yield* differ('the number of audit records', evidence.records.length, calls.length);
}
