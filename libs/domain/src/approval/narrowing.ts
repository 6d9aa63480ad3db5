import { parse } from '@bufbuild/cel';
import { InvalidInput, orInvalid, type Effect, type Miss, type Narrowing, type Tool } from '#contracts';
import { digestJson } from '#crypto';
import { shapesOfTool } from '../authority/permissions/reachable.js';
import { isGrounded, isGroundedCall } from '../grounding/grounded.js';
import type { Expression } from '../rules/comparisons.js';
import { compileCondition, type Condition } from '../rules/conditions.js';
import { costOf, extentOf, type Extent } from '../rules/cost.js';
import { argumentFacts } from '../rules/facts.js';
import type { Situation } from '../situation.js';
import { readsUngroundedUrl } from './floor.js';

/** Enough for a simple test of each of 1,000 recipients. */
export const MOST_COST = 2_000_000;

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
const compiled = new WeakMap<Narrowing, { holds: Condition; expression: Expression }>();

const memberOf = (value: unknown, step: string): unknown =>
  value instanceof Map ? value.get(step) : (value as Record<string, unknown> | null | undefined)?.[step];

function conditionMiss(terms: Narrowing, effect: Effect): Miss | undefined {
  const { when } = terms;
  if (when === undefined) return undefined;
  const condition =
    compiled.get(terms) ?? orInvalid(() => ({ holds: compileCondition(when), expression: parse(when).expr }));
  if (condition instanceof InvalidInput) return 'unevaluable';
  compiled.set(terms, condition);

  const facts = argumentFacts(effect);
  // A send reaches someone. Were its unknown recipients an empty list, anything would be true of all of them.
  if (effect.category === 'send' && !effect.recipients?.length) delete facts.recipients;
  const extents = new Map<unknown, Extent>();
  const cost = costOf(condition.expression, (steps) => {
    const value = steps.reduce<unknown>(memberOf, facts);
    const extent = extents.get(value) ?? extentOf(value);
    extents.set(value, extent);
    return extent;
  });
  const result = cost <= MOST_COST ? condition.holds(facts) : undefined;
  if (typeof result !== 'boolean') return 'unevaluable';
  return result ? undefined : 'condition';
}

/** Why the call's values, or where they came from, keep a consent from answering, if they do. */
export const narrowingMiss = (terms: Narrowing, effect: Effect, evidence: Evidence): Miss | undefined =>
  groundingMiss(terms, effect, evidence) ?? conditionMiss(terms, effect);
