import { reason, toMilliseconds, type Effect, type Reason, type Result } from '#contracts';
import { deny, type Ruling } from '#domain';
import { nextRound, ROUNDS } from './retries.js';
import type { CallStep, Checks, Doubt, Ending, OpenState } from './state.js';

type Step =
  | CallStep
  | { kind: 'deny'; ruling: Ruling }
  | { kind: 'give up'; ending: Ending }
  | { kind: 'renew' }
  /** For the doubt's next round. */
  | { kind: 'wait'; doubt: Doubt };

/** What follows from a revalidation. */
export const nextStep = (state: OpenState, checks: Checks): Step =>
  state.phase === 'unsent' ? stepWhileUnsent(checks) : stepInDoubt(state, checks);

function stepWhileUnsent({ ruling, tool, issuance, issuanceFault }: Checks): Step {
  if (ruling.verdict !== 'allow' || !tool) return { kind: 'deny', ruling };
  if (!issuance) return { kind: 'renew' };
  if (issuanceFault) return { kind: 'deny', ruling: deny(issuanceFault, 'dispatch') };
  return { kind: 'send', tool, issuance, obligations: ruling.obligations };
}

/** A request may have left. Only proof of success resolves that, and it is sent again only under its idempotency key. */
function stepInDoubt({ doubt, credential }: Extract<OpenState, { phase: 'in doubt' }>, checks: Checks): Step {
  const { at, ruling, category, tool, issuance, obligations } = checks;
  const giveUp: Step = { kind: 'give up', ending: lastWord(category, doubt) };
  if (category === 'read' || !tool?.definition.idempotency) return giveUp;
  if (!issuance) return credential === 'awaited' && at >= checks.deadline ? giveUp : { kind: 'renew' };
  if (checks.issuanceFault || !obligations) return giveUp;

  const { lookup, validFor } = tool.definition.idempotency;
  if (lookup !== undefined && !doubt.lookedUp) return { kind: 'look up', tool, issuance, obligations };
  if (doubt.round + 1 >= ROUNDS) return giveUp;

  const isKeyValid = at + toMilliseconds(tool.connector.timeout) < doubt.since + toMilliseconds(validFor);
  if (ruling.verdict === 'allow' && isKeyValid && !doubt.isTaken)
    return { kind: 'send', tool, issuance, obligations };
  return lookup === undefined ? giveUp : { kind: 'wait', doubt: nextRound(doubt) };
}

/** The ending for a doubt that stays unresolved, with whatever the downstream last answered. */
const lastWord = (category: Effect['category'], { reason: why, answer }: Doubt): Ending => ({
  ...withoutProof(category, category === 'read' ? reason('downstream_unavailable', why.message) : why),
  result: answer && (JSON.parse(answer.resultJson) as Result),
  rowsAt: answer?.rowsAt,
});

/** How a call ends that may or may not have arrived. A read has no effect, so it has simply failed. */
export function withoutProof(category: Effect['category'], { code, message }: Reason): Ending {
  if (category === 'read')
    return { status: 'failed', reason: reason(code, `${message} Try again, under a new request id.`) };
  const advice = `It may ${code === 'accepted' ? 'still take' : 'have taken'} effect, so do not send it again. An operator will reconcile it.`;
  return { status: 'unknown', reason: reason(code, `${message} ${advice}`) };
}
