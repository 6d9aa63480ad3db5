import { InvalidInput, orInvalid, type Effect, type Miss, type Narrowing, type Tool } from '#contracts';
import { digestJson } from '#crypto';
import { shapesOfTool } from '../authority/permissions/reachable.js';
import { isGrounded, isGroundedCall } from '../grounding/grounded.js';
import { compileCondition, sharedBudget, type Condition, type Facts } from '../rules/conditions.js';
import { argumentFacts } from '../rules/facts.js';
import type { Situation } from '../situation.js';
import { readsUngroundedUrl } from './floor.js';

type Salted = Narrowing & { salt?: string | undefined };

/**
 * A tool's version as a consent or a plan holds it. A narrowed one mixes in what narrows it. A replica that does not know
 * `grounded` or `when` drops them, but then finds no such version, and so asks a person.
 */
export const versionUnder = ({ grounded, when, salt }: Salted, version: string): string =>
  grounded || when !== undefined ? digestJson({ version, grounded, when, salt }) : version;

/** Whether the tool is still as it was when these terms were set. */
export function isUnchanged(
  terms: Salted,
  { name, version }: { name: string; version: string },
  { catalog }: Situation['authority'],
): boolean {
  const tool = catalog.tool(name);
  return tool !== undefined && versionUnder(terms, tool.version) === version;
}

/** Whether a grounded consent could answer for some call of this tool. */
export const canBeGrounded = ({ category, targets = {}, recipients = [] }: Tool): boolean =>
  category !== 'delete' && Object.keys(targets).length + recipients.length > 0;

/** Patterns that cover whatever these tools touch. */
export const everyResourceOf = (tools: Tool[]): string[] => [
  ...new Set(tools.flatMap(shapesOfTool).map(([type = '']) => `${type}:**`)),
];

export type Evidence = Pick<Situation, 'authority' | 'exposure' | 'targets' | 'linksGrounded'>;

function groundingMiss({ grounded }: Narrowing, effect: Effect, evidence: Evidence): Miss | undefined {
  const { category } = effect;
  const { exposure, targets = [] } = evidence;
  // Fetching an address is a way out for data. Whoever consents to a read has not agreed to that.
  if (category === 'read' && exposure.untrusted && readsUngroundedUrl(effect, evidence)) return 'url';
  if (!grounded || isGroundedCall(effect, evidence)) return undefined;
  if (category === 'delete') return 'delete';
  if (targets.length === 0) return 'no_target';
  return targets.every(isGrounded) ? 'link' : 'target';
}

/** A consent's record never changes, so its condition is compiled once. */
const compiled = new WeakMap<Narrowing, Condition | InvalidInput>();

/** For each character of a condition. A process that has just started compiles all that it meets, so this bounds that. */
const COMPILING = 50;

function factsFor(effect: Effect): Facts {
  const facts = argumentFacts(effect);
  // A send reaches someone. Were its unknown recipients an empty list, anything would be true of all of them.
  if (effect.category === 'send' && !effect.recipients?.length) delete facts.recipients;
  return facts;
}

/** Why the call's values, or where they came from, keep a consent from answering, if they do. */
export type NarrowingCheck = (terms: Narrowing) => Miss | undefined;

/**
 * The conditions that one check meets share a budget. Each costs the same alone, so a consent that answered among many
 * also answers when dispatch looks at it by itself.
 */
export function narrowingCheck(effect: Effect, evidence: Evidence): NarrowingCheck {
  const budget = sharedBudget();
  let facts: Facts | undefined;
  const conditionMiss: NarrowingCheck = (terms) => {
    const { when } = terms;
    if (when === undefined) return undefined;
    budget.spend(Math.min(budget.left, COMPILING * when.length));
    if (budget.left === 0) return 'unevaluable';
    const holds = compiled.get(terms) ?? orInvalid(() => compileCondition(when));
    compiled.set(terms, holds);
    const result = holds instanceof InvalidInput ? undefined : holds((facts ??= factsFor(effect)), budget);
    if (typeof result !== 'boolean') return 'unevaluable';
    return result ? undefined : 'condition';
  };
  return (terms) => groundingMiss(terms, effect, evidence) ?? conditionMiss(terms);
}
