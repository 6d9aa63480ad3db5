import { celList, celMap, type CelInput } from '@bufbuild/cel';
import { timestampFromMs } from '@bufbuild/protobuf/wkt';
import { minorUnits, type Effect, type User } from '#contracts';
import { toCel, type Facts } from './conditions.js';
import type { DirectSituation, Situation } from '../situation.js';
import { exactArguments } from '../effect/arguments/large-integers.js';
import { connectorsOf } from '../bundle/tools.js';
import type { Chain } from '../authority/chain.js';

/** The evaluator would convert a plain object each time that it is read. */
const mapOf = (members: Record<string, CelInput>): CelInput => celMap(new Map(Object.entries(members)));

const NOTHING = mapOf({});

/** What a call's own values say. It is all that a consent's condition can read. */
export function argumentFacts(effect: Effect): Facts {
  const { money } = effect;
  return {
    args: toCel(exactArguments(effect)),
    money: typeof money === 'object' ? mapOf({ ...money, minor: minorUnits(money) }) : NOTHING,
    recipients: toCel(effect.recipients ?? []),
  };
}

function callFacts(effect: Effect, principal: User, { authority, now }: Situation | DirectSituation): Facts {
  // Rules see the real connector, or a call would escape those that name it by going to the sandbox.
  const connector = connectorsOf(effect, authority).at(-1) ?? effect.connector;
  return {
    ...argumentFacts(effect),
    tool: mapOf({ name: effect.tool, category: effect.category, scope: effect.scope, connector }),
    resources: celList(effect.resources),
    principal: mapOf({
      id: principal.id,
      kind: principal.kind,
      roles: principal.roles,
      risk: principal.risk ?? 'low',
    }),
    now: timestampFromMs(now),
  };
}

/** What the conditions of rules and risk levels can read. */
export function factsOf(
  effect: Effect,
  { principal, links }: Chain,
  situation: Situation | DirectSituation,
): Facts {
  const ofCall = callFacts(effect, principal, situation);
  const acting = links.at(-1);
  // Empty and not missing, so that a rule can ask `has(actor.id)`.
  if (!acting || !situation.grant) return { ...ofCall, actor: NOTHING, task: NOTHING };

  const { agent, grant } = acting;
  const { exposure, trackRecord } = situation;
  return {
    ...ofCall,
    actor: mapOf({
      id: grant.actor,
      owner: agent.owner,
      depth: BigInt(links.filter((link) => link.grant.task === grant.task).length - 1),
      risk: agent.risk ?? 'low',
      record: new Map(Object.entries(trackRecord).map(([name, count]) => [name, BigInt(count)])),
    }),
    task: mapOf({
      id: grant.task,
      purpose: grant.purpose,
      integration: grant.integration,
      attributes: toCel(grant.attributes),
      exposure: mapOf({ untrusted: exposure.untrusted, nonpublic: exposure.nonpublic }),
    }),
  };
}
