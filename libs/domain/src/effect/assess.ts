import { InvalidInput, orInvalid, reason, type IntentData, type Reason } from '#contracts';
import { salted } from '#crypto';
import { decide, type Situation } from '../decide.js';
import { deriveEffect, type Fingerprinted } from './effect.js';
import { deny, type Ruling } from '../rules/ruling.js';
import { isReason, liveChainOf } from '../authority/chain.js';
import { toolChanged } from '../bundle/tools.js';

export type Assessment = Ruling & Partial<Fingerprinted> & { fingerprintSalt?: string | undefined };

/** The salt for an effect with this digest. Without one the fingerprint is the bare digest, which no auditor may see. */
export type SaltOf = (digest: string) => string | undefined;

function normalize(intent: IntentData, { grant, authority }: Situation): Fingerprinted | Reason {
  const tool = authority.catalog.tool(intent.tool);
  if (!tool)
    return reason('unknown_tool', `There is no tool ${intent.tool}. Check its name against the bundle.`);
  if ((intent.toolVersion ?? tool.version) !== tool.version) return toolChanged(intent.tool);

  const derived = orInvalid(() => deriveEffect(tool, intent.arguments, grant, authority));
  if (derived instanceof InvalidInput) {
    return reason(
      'invalid_arguments',
      `${derived.message}. Correct the call and send it under a new request id.`,
    );
  }
  return derived;
}

function brokenPromise(intent: IntentData, { effect, fingerprint }: Fingerprinted): Reason | undefined {
  if ((intent.purpose ?? effect.purpose) !== effect.purpose) {
    return reason(
      'outside_authority',
      "The intent's purpose is not the task's. Ask the user for a task with that purpose.",
    );
  }
  if ((intent.fingerprint ?? fingerprint) !== fingerprint) {
    return reason('effect_changed', 'This is not the effect that was previewed. Preview it again.');
  }
  return undefined;
}

function judge(intent: IntentData, situation: Situation, saltOf: SaltOf | undefined): Assessment {
  const derived = normalize(intent, situation);
  if (isReason(derived)) {
    // A dead grant learns nothing about the catalog.
    const standing = liveChainOf(situation.grant, situation.authority, situation.now);
    return isReason(standing) ? deny(standing, 'standing') : deny(derived, 'tool', intent.tool);
  }
  const ruling = decide(derived.effect, situation);
  const fingerprintSalt = saltOf?.(derived.fingerprint);
  const named = { ...derived, fingerprint: salted(fingerprintSalt, derived.fingerprint), fingerprintSalt };
  const broken = ruling.verdict === 'deny' ? undefined : brokenPromise(intent, named);
  return { ...named, ...(broken ? deny(broken, 'intent') : ruling) };
}

/** From what an agent proposes to its effect and the ruling on that. */
export function assess(intent: IntentData, situation: Situation, saltOf?: SaltOf): Assessment {
  try {
    return judge(intent, situation, saltOf);
  } catch (error) {
    // A schema that refers to itself without end, for one. The message might quote an argument.
    const kind = error instanceof Error ? error.name : 'error';
    const message = `The definition of ${intent.tool} cannot be applied (${kind}). Tell a policy administrator.`;
    return deny(reason('policy_error', message), 'tool', intent.tool);
  }
}
