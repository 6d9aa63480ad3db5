import type { Contents } from '#connectors/senders';
import { reason, SECOND, toMilliseconds, type Issuance, type Obligations, type Reason } from '#contracts';
import {
  currentTool,
  deny,
  isReason,
  obligationsInForce,
  type Authority,
  type CatalogTool,
  type Ruling,
} from '#domain';
import type { VerifiedDossier } from '#dossier';
import type { Doubt, IntentRow } from '../intents/intent.entity.js';
import { revalidate } from './revalidate.js';

/** The pauses before each round of trying to settle a doubt. After the last, the outcome is unknown. */
export const ROUND_DELAYS = [0.1, 0.5, 2, 4, 8].map((seconds) => seconds * SECOND);

export interface Claimed {
  row: IntentRow;
  dossier: VerifiedDossier;
  contents: Contents;
}

interface Calling {
  tool: CatalogTool;
  issuance: Issuance;
  obligations: Obligations;
}

export type Step =
  | { kind: 'deny'; ruling: Ruling }
  | { kind: 'give up'; status: 'failed' | 'unknown'; reason: Reason }
  | { kind: 'renew' }
  | { kind: 'wait' }
  | ({ kind: 'send'; ruling: Ruling } & Calling)
  | ({ kind: 'look up' } & Calling);

/** The issuance to use, or undefined if a new one is needed. It must outlast the wait for a connection. */
function liveIssuance(dossier: VerifiedDossier, now: number): Issuance | undefined {
  const issuance = dossier.all('issuance').at(-1);
  return issuance && Date.parse(issuance.expiresAt) > now + 5 * SECOND ? issuance : undefined;
}

/** Why an issuance cannot be used. */
function refusalOf({ refusal, credentials }: Issuance, authority: Authority): Reason | undefined {
  const isRevoked = credentials.some((id) => authority.isRevoked('credential', id));
  return (
    refusal ??
    (isRevoked
      ? reason('revoked', 'The credential that it would use was revoked or disconnected.')
      : undefined)
  );
}

function firstStep({ dossier, contents }: Claimed, authority: Authority, now: number): Step {
  const ruling = revalidate(dossier, contents, authority, now);
  const tool = currentTool(dossier.effect, authority);
  if (ruling.verdict !== 'allow' || isReason(tool)) return { kind: 'deny', ruling };

  const issuance = liveIssuance(dossier, now);
  if (!issuance) return { kind: 'renew' };
  const refusal = refusalOf(issuance, authority);
  return refusal
    ? { kind: 'deny', ruling: deny(refusal, 'dispatch') }
    : { kind: 'send', ruling, tool, issuance, obligations: ruling.obligations };
}

/** A request may have left. From here only proof of success settles it, and it is sent again only under its key. */
function stepInDoubt(
  { row: { awaitsIssuance }, dossier, contents }: Claimed,
  doubt: Doubt,
  authority: Authority,
  now: number,
): Step {
  const { message, code } = doubt.reason;
  if (dossier.effect.category === 'read') {
    return {
      kind: 'give up',
      status: 'failed',
      reason: reason('downstream_unavailable', `${message} Try again, under a new request id.`),
    };
  }
  const unknown: Step = {
    kind: 'give up',
    status: 'unknown',
    reason: reason(
      code,
      `${message} It may ${code === 'accepted' ? 'still take' : 'have taken'} effect, so do not send it again. An operator will reconcile it.`,
    ),
  };
  const tool = currentTool(dossier.effect, authority);
  if (isReason(tool) || !tool.definition.idempotency) return unknown;

  const issuance = liveIssuance(dossier, now);
  if (!issuance) return awaitsIssuance && now >= dossier.deadline ? unknown : { kind: 'renew' };
  if (refusalOf(issuance, authority)) return unknown;

  const ruling = revalidate(dossier, contents, authority, now);
  const obligations = obligationsInForce(dossier.rulings, ruling.obligations);
  if (isReason(obligations)) return unknown;

  const { lookup, validFor } = tool.definition.idempotency;
  if (lookup !== undefined && !doubt.lookedUp) return { kind: 'look up', tool, issuance, obligations };
  if (doubt.round + 1 >= ROUND_DELAYS.length) return unknown;

  const isKeyValid = now + toMilliseconds(tool.connector.timeout) < doubt.since + toMilliseconds(validFor);
  if (ruling.verdict === 'allow' && isKeyValid && !doubt.isTaken)
    return { kind: 'send', ruling, tool, issuance, obligations };
  return lookup === undefined ? unknown : { kind: 'wait' };
}

/** What to do with a claimed intent. */
export const nextStep = (claimed: Claimed, authority: Authority, now: number): Step =>
  claimed.row.doubt
    ? stepInDoubt(claimed, claimed.row.doubt, authority, now)
    : firstStep(claimed, authority, now);
