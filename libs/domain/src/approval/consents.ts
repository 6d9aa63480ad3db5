import {
  minorUnits,
  type Consent,
  type ConsentItem,
  type ConsentLimits,
  type Effect,
  type Miss,
  type MissedConsent,
  type Money,
  type Requirement,
  type Spent,
  type Tool,
} from '#contracts';
import type { Authority } from '../authority/authority.js';
import { isWithinHours } from '../authority/hours.js';
import { firstOutside } from '../authority/permissions/permissions.js';
import type { Situation } from '../situation.js';
import {
  isUnchanged,
  narrowingCheck,
  versionUnder,
  type Evidence,
  type NarrowingCheck,
} from './narrowing.js';
import { holdsKeyOf, needsOf } from './needs.js';
import { qualifies } from './quorum.js';
import { isReason, liveChainOf, statusOfGrant } from '../authority/chain.js';

/** An unknown amount or an unlisted currency fits under no cap. */
function fits(money: NonNullable<Effect['money']>, caps: Money[]): boolean {
  return (
    money !== 'unknown' &&
    caps.some((cap) => cap.currency === money.currency && minorUnits(money) <= minorUnits(cap))
  );
}

/**
 * A consent that moves money needs a bound: on the amount where Writ knows it, and otherwise on the number of calls.
 */
const isBounded = (hasAmount: boolean, { calls, each, spend }: ConsentLimits): boolean =>
  (hasAmount ? (each ?? spend?.[0]) : calls) !== undefined;

/** The limit that a consent or a plan must gain before it can cover this tool, if any. */
export function missingLimit({ name, category, money }: Tool, limits: ConsentLimits): string | undefined {
  const hasAmount = typeof money === 'object';
  if (category !== 'funds' || isBounded(hasAmount, limits)) return undefined;
  return hasAmount
    ? `${name} moves money, so it needs a limit on money. Add limits.spend or limits.each.`
    : `${name} moves an amount of money that Writ cannot know, so it needs a limit on calls. Add limits.calls.`;
}

function isWithinLimits({ category, money }: Effect, limits: ConsentLimits): boolean {
  const { calls, each, spend } = limits;
  if (calls === 0 || (category === 'funds' && !isBounded(typeof money === 'object', limits))) return false;
  return money === undefined || ((!each || fits(money, [each])) && (!spend || fits(money, spend)));
}

/** Judged by the tool and not by the call, so that a call cannot escape a missing limit by leaving its amount out. */
export function lacksLimit(name: string, limits: ConsentLimits, { catalog }: Authority): boolean {
  const tool = catalog.tool(name);
  return tool !== undefined && missingLimit(tool.definition, limits) !== undefined;
}

/** Why its giver or its agent has been stopped since it was given, which ends it for good. */
function whyEnded(
  { kind, holder, givenBy, epochs, authentication, assertion }: Consent,
  authority: Authority,
): string | undefined {
  if (authority.user(givenBy)?.epoch !== epochs.giver) return `${givenBy} was disabled after giving it.`;
  if (authority.isSignedOut(givenBy, authentication)) return 'The sign-in that gave it was revoked.';
  if (assertion && !holdsKeyOf(givenBy, assertion, authority))
    return 'The passkey that signed it was removed.';
  return kind === 'standing' && authority.agent(holder)?.epoch !== epochs.agent
    ? `The agent ${holder} was stopped after it was given.`
    : undefined;
}

/** Whenever it says that it was given: a consent's date is only the word of `approvals`. */
export const lacksPasskey = ({ givenBy, assertion }: Consent, name: string, authority: Authority): boolean =>
  !assertion && needsOf(givenBy, { kind: 'consent', tools: [{ name }] }, authority) === 'passkey';

function isAlive(id: string, authority: Authority, now: number): boolean {
  const grant = authority.grant(id);
  return grant !== undefined && !isReason(liveChainOf(grant, authority, now));
}

/** Whether it has not been withdrawn or run out, and its giver, its agent and its grant have not been stopped since. */
export const stands = (consent: Consent, authority: Authority, now: number): boolean =>
  now < Date.parse(consent.expiresAt) &&
  !authority.isRevoked('consent', consent.id) &&
  whyEnded(consent, authority) === undefined &&
  (consent.grant === undefined || isAlive(consent.grant, authority, now));

/** Why no call can reach it for now, though it stands. */
function whyIdle(consent: Consent, authority: Authority): string | undefined {
  const { kind, holder, principal, givenBy, tools, limits } = consent;
  const parties = [authority.user(principal), authority.user(givenBy)];
  const barred = [...parties, kind === 'standing' ? authority.agent(holder) : undefined].find(
    (party) => party && (!party.active || party.risk === 'high'),
  );
  if (barred) return `${barred.id} is ${barred.active ? 'reported to be at high risk' : 'disabled'}.`;
  if (principal !== givenBy && authority.user(principal)?.owner !== givenBy)
    return `${givenBy} no longer owns ${principal}.`;
  const isCovered = (tool: Consent['tools'][number]): boolean =>
    isUnchanged(consent, tool, authority) && !lacksLimit(tool.name, limits, authority);
  const covered = tools.filter(isCovered);
  if (covered.length === 0) return 'It no longer covers any of its tools.';
  return covered.every(({ name }) => lacksPasskey(consent, name, authority))
    ? `${givenBy} has a passkey now, and it was given without one. Give it again.`
    : undefined;
}

/** What a person is told about a consent: whether it answers now, and if not, why, and whether it may again. */
export function statusOfConsent(
  consent: Consent,
  spent: Spent,
  authority: Authority,
  now: number,
): Pick<ConsentItem, 'status' | 'why' | 'mayResume'> {
  if (authority.isRevoked('consent', consent.id)) return { status: 'withdrawn' };
  if (now >= Date.parse(consent.expiresAt)) return { status: 'expired' };
  const ended = whyEnded(consent, authority);
  if (ended !== undefined) return { status: 'ended', why: ended };
  if (consent.grant !== undefined) {
    const grant = authority.grant(consent.grant);
    if (!grant) return { status: 'ended', why: 'Its task is over.' };
    const { status, reason } = statusOfGrant(grant, authority, now);
    if (status === 'suspended') return { status: 'ended', why: reason?.message, mayResume: true };
    if (status === 'revoked' || status === 'expired') return { status: 'ended', why: reason?.message };
  }
  if (isUsedUp(spent, consent.limits)) return { status: 'used_up', why: 'Its limit is reached.' };
  const idle = whyIdle(consent, authority);
  return idle === undefined ? { status: 'active' } : { status: 'suspended', why: idle };
}

/** The evidence is policy's: any other service takes it from the signed decision. */
type Occasion = Evidence & Pick<Situation, 'now'>;

/** Whether it is a live consent to this caller's use of this tool on these resources. It can answer the floor, and never a rule. */
function isAbout(
  consent: Consent,
  requirements: Requirement[],
  effect: Effect,
  { authority, now }: Occasion,
): boolean {
  const { kind, principal, holder, tools, resources, givenBy } = consent;
  return (
    requirements.every((each) => each.rule === undefined && qualifies(givenBy, each, effect, authority)) &&
    stands(consent, authority, now) &&
    principal === effect.principal &&
    holder === (kind === 'plan' ? effect.task : effect.actor) &&
    tools.some(({ name }) => name === effect.tool) &&
    firstOutside(resources, effect.resources, authority.catalog.tool(effect.tool)?.definition) === undefined
  );
}

/** Why a consent that is about this call does not answer for it, if it does not. */
function missOf(
  consent: Consent,
  effect: Effect,
  occasion: Occasion,
  narrowingMiss: NarrowingCheck,
): Miss | undefined {
  const { tools, limits, hours } = consent;
  const { authority, now } = occasion;
  const current = versionUnder(consent, effect.toolVersion);
  if (!tools.some(({ name, version }) => name === effect.tool && version === current)) return 'changed';
  if (lacksLimit(effect.tool, limits, authority)) return 'unlimited';
  if (lacksPasskey(consent, effect.tool, authority)) return 'unsigned';
  if (hours && !isWithinHours(hours, now)) return 'hours';
  return narrowingMiss(consent) ?? (isWithinLimits(effect, limits) ? undefined : 'limits');
}

/** Whether a consent answers for this effect now, if enough of it is left. */
export const answers = (
  consent: Consent,
  requirements: Requirement[],
  effect: Effect,
  occasion: Occasion,
  check = narrowingCheck(effect, occasion),
): boolean =>
  isAbout(consent, requirements, effect, occasion) && missOf(consent, effect, occasion, check) === undefined;

/** The task's plans first, and then the agent's standing consents, each by which ends soonest. */
export function consentsFor(requirements: Requirement[], effect: Effect, occasion: Occasion): Consent[] {
  const check = narrowingCheck(effect, occasion);
  return [...new Set([effect.task, effect.actor])].flatMap((holder) =>
    occasion.authority
      .consentsOf(effect.principal, holder)
      .filter((consent) => answers(consent, requirements, effect, occasion, check))
      .sort((a, b) => a.expiresAt.localeCompare(b.expiresAt)),
  );
}

/** The consents that nearly answer for this effect, each with why it does not. The newest is first. */
export function missedConsentsFor(
  requirements: Requirement[],
  effect: Effect,
  occasion: Occasion,
): MissedConsent[] {
  const check = narrowingCheck(effect, occasion);
  return [...new Set([effect.task, effect.actor])]
    .flatMap((holder) => occasion.authority.consentsOf(effect.principal, holder))
    .filter((consent) => isAbout(consent, requirements, effect, occasion))
    .flatMap((consent) => {
      const { id, kind, createdAt } = consent;
      const miss = missOf(consent, effect, occasion, check);
      return miss ? [{ id, kind, createdAt, miss }] : [];
    })
    .sort((a, b) => b.createdAt.localeCompare(a.createdAt));
}

export const NOTHING_SPENT: Spent = { calls: 0, spend: [] };

function plus(totals: Money[], money: Effect['money'], sign: bigint): Money[] {
  if (typeof money !== 'object') return totals;
  const { currency } = money;
  const before = totals.find((total) => total.currency === currency);
  const units = (before ? minorUnits(before) : 0n) + sign * minorUnits(money);
  const others = totals.filter((total) => total !== before);
  if (units <= 0n) return others;

  const decimals = money.amount.split('.')[1]?.length ?? 0;
  const digits = units.toString().padStart(decimals + 1, '0');
  const amount = decimals === 0 ? digits : `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`;
  return [...others, { amount, currency }].sort((a, b) => a.currency.localeCompare(b.currency));
}

/** The sum of the known amounts, for each currency. */
export const totalsOf = (amounts: Effect['money'][]): Money[] =>
  amounts.reduce<Money[]>((totals, money) => plus(totals, money, 1n), []);

/** What is spent after one more call, or undefined if too little is left for it. */
export function take(
  spent: Spent,
  money: Effect['money'],
  { calls, spend }: ConsentLimits,
): Spent | undefined {
  const after = { calls: spent.calls + 1, spend: plus(spent.spend, money, 1n) };
  if (calls !== undefined && after.calls > calls) return undefined;
  if (!spend || money === undefined) return after;
  return fits(money, spend) && after.spend.every((total) => fits(total, spend)) ? after : undefined;
}

export const giveBack = (spent: Spent, money: Effect['money']): Spent => ({
  calls: spent.calls - 1,
  spend: plus(spent.spend, money, -1n),
});

/** Whether all its calls are made, or all its money is spent. */
export function isUsedUp(spent: Spent, { calls, spend = [] }: ConsentLimits): boolean {
  const isReached = (cap: Money): boolean => spent.spend.some((total) => fits(cap, [total]));
  return (calls !== undefined && spent.calls >= calls) || (spend.length > 0 && spend.every(isReached));
}
