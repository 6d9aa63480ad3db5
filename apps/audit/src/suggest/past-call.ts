import type { AuditRecord, Consent, Decision, Effect, LeftOut, Requirement, Tool } from '#contracts';
import { consentsFor, decide, isReason, type Authority, type Ruling, type Situation } from '#domain';
import { situationOf } from '#dossier';
import type { Spending } from './spending.js';

/** A recorded call, as it would be judged under today's bundle if nobody were observed. */
export interface PastCall {
  record: AuditRecord;
  /** As it is today. Undefined if the bundle no longer has it. */
  tool: Tool | undefined;
  isErased: boolean;
  /** Undefined if the call was erased, or its tool has changed, so that it cannot be decided again. */
  again: Again | undefined;
  leftOut: LeftOut | undefined;
  /** It went on only because its agent was observed. */
  isUnseen: boolean;
  /** A person would be asked about it. */
  asks: boolean;
}

export interface Again {
  effect: Effect;
  situation: Situation;
  requirements: Requirement[];
}

const ENDED = {
  approved: undefined,
  rejected: 'rejected',
  cancelled: 'cancelled',
  expired: 'unanswered',
} as const;

function whyLeftOut(
  { approval, outcome, observed }: AuditRecord,
  today: Ruling | undefined,
): LeftOut | undefined {
  const ended = approval ? ENDED[approval.status] : undefined;
  if (ended) return ended;
  if (!outcome) return 'unanswered';
  if (outcome.status === 'denied') return 'denied';
  return (today ?? observed)?.verdict === 'deny' ? 'would_deny' : undefined;
}

/**
 * Give it the calls in order, since each may spend a consent.
 * @param authority as it stood at the decision, with today's bundle less its `observe`
 */
export async function judge(
  record: AuditRecord,
  decision: Decision | undefined,
  authority: Authority,
  spending: Spending,
): Promise<PastCall> {
  const { approval, observed } = record;
  const tool = authority.catalog.tool(record.tool ?? '');
  const effect = decision?.effect?.toolVersion === tool?.version ? decision?.effect : undefined;
  const found = decision && effect && situationOf({ decision }, authority, Date.parse(decision.at));
  const situation = found && !isReason(found) ? found : undefined;
  const today = effect && situation && decide(effect, situation);
  const again = effect && situation && today && { effect, situation, requirements: today.requirements };

  // No consent answers a rule, though one may have answered the call before the rule was added.
  const isRuled = today?.requirements.some(({ rule }) => rule !== undefined) ?? false;
  const needsYes = (today ?? observed ?? decision)?.verdict === 'require_approval';
  // An observed call has no approval and spent nothing, but it would have, and left less for the calls after it.
  const given = approval?.consent && (authority.consent(approval.consent.id) ?? approval.consent);
  const covering = again ? consentsFor(again.requirements, again.effect, again.situation) : [];
  const consents: Consent[] = approval && !approval.consent ? [] : [...(given ? [given] : []), ...covering];
  const isAnswered = needsYes && !isRuled && (await spending.spend(consents, record, decision?.effect));
  return {
    record,
    tool: tool?.definition,
    isErased: !decision,
    again,
    leftOut: whyLeftOut(record, today),
    isUnseen: !approval && observed !== undefined && observed.verdict !== 'allow',
    asks: needsYes && !isAnswered,
  };
}

/** These denials are about the sender, the time or a budget, and say nothing against what the call touched. */
const NOT_ABOUT_RESOURCES = ['intent', 'standing', 'limit', 'dispatch'];

/** Whether no wildcard may reach what this call touched. */
export function isWarning({ leftOut, record }: PastCall): boolean {
  const layer = record.decisions.at(-1)?.decidedBy.layer ?? '';
  return leftOut !== undefined && (leftOut !== 'denied' || !NOT_ABOUT_RESOURCES.includes(layer));
}
