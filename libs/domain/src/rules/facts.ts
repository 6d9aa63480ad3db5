import type { CelInput } from '@bufbuild/cel';
import { timestampFromMs } from '@bufbuild/protobuf/wkt';
import { isJsonObject, LargeInteger, minorUnits, type Effect, type Json, type User } from '#contracts';
import type { Facts } from './conditions.js';
import type { Situation } from '../decide.js';
import { exactArguments } from '../effect/arguments/large-integers.js';
import type { LiveChain } from '../authority/chain.js';

/** Objects become maps: the evaluator would take one with a `$typeName` key for a protobuf message. */
export function toCel(value: Json): CelInput {
  if (value instanceof LargeInteger) return BigInt(value.digits);
  if (Array.isArray(value)) return value.map(toCel);
  return isJsonObject(value)
    ? new Map(Object.entries(value).map(([key, member]) => [key, toCel(member)]))
    : value;
}

/** What a rule can read of a call and its principal. */
export function callFacts(effect: Effect, principal: User, now: number): Facts {
  const { money } = effect;
  return {
    args: toCel(exactArguments(effect)),
    money: typeof money === 'object' ? { ...money, minor: minorUnits(money) } : new Map(),
    recipients: toCel(effect.recipients ?? []),
    tool: { name: effect.tool, category: effect.category, scope: effect.scope, connector: effect.connector },
    resources: effect.resources,
    principal: {
      id: principal.id,
      kind: principal.kind,
      roles: principal.roles,
      risk: principal.risk ?? 'low',
    },
    now: timestampFromMs(now),
  };
}

/** The same, with the agent and its task. */
export function factsOf(
  effect: Effect,
  { principal, links, grant }: LiveChain,
  { exposure, trackRecord, now }: Situation,
): Facts {
  const agent = links.at(-1)?.agent;
  return {
    ...callFacts(effect, principal, now),
    actor: {
      id: grant.actor,
      owner: agent?.owner ?? '',
      depth: BigInt(links.filter((link) => link.grant.task === grant.task).length - 1),
      risk: agent?.risk ?? 'low',
      record: new Map(Object.entries(trackRecord).map(([name, count]) => [name, BigInt(count)])),
    },
    task: {
      id: grant.task,
      purpose: grant.purpose,
      integration: grant.integration,
      attributes: toCel(grant.attributes),
      exposure: { untrusted: exposure.untrusted, nonpublic: exposure.nonpublic },
    },
  };
}
