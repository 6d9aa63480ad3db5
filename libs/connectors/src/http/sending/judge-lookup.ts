import { hasValue, reason, valueAt, type Json } from '#contracts';
import type { Answer } from '../../shared/sending/answers/answer.js';
import { externalIdIn } from '../../shared/sending/answers/judge.js';
import { signIn, signOfFailure } from '../../shared/sending/answers/signs.js';
import type { ConnectorCall, CallResult } from '../../shared/sending/sender.js';
import { lookupOf } from '../request.js';

const NOTHING = reason('response_lost', 'The lookup found nothing.');

/** APIs also say "none" as text, like `"0"`, and as a wrapper with nothing in it, like `{items: [], total: 0}`. */
function holdsSomething(value: Json | undefined, depth = 0): boolean {
  if (typeof value === 'string') return !/^(0|false|null|none)?$/i.test(value.trim());
  if (typeof value !== 'object' || value === null) return Boolean(value);
  return depth < 8 && Object.values(value).some((member: Json) => holdsSomething(member, depth + 1));
}

function provesEffect(answer: Answer, pointer: string, call: ConnectorCall): boolean {
  const { status, body = null } = answer;
  const value = valueAt(body, pointer);
  if (status >= 300 || status === 202 || value === undefined || !holdsSomething(value)) return false;
  // `outcomes` were written for the call's own answers, so they may reject the value that was found, but
  // never replace it.
  const { then } = call.tool.outcomeOf(answer);
  if (then !== undefined) return then === 'succeeded';
  // A downstream may keep a record of a call that it refused.
  const record =
    typeof value === 'object' ? value : valueAt(body, pointer.slice(0, pointer.lastIndexOf('/')));
  return (signOfFailure(answer, call) ?? signIn(record ?? null, call)) === undefined;
}

/** Where the effect's id is. A lookup often wraps the record that the call itself returns bare. */
function idPointerOf(
  { body = null }: Answer,
  found: string | undefined,
  externalId: string | undefined,
): string | undefined {
  if (found === undefined) return externalId;
  if (found.endsWith(externalId ?? '/id')) return found;
  return externalId !== undefined && hasValue(valueAt(body, found + externalId))
    ? found + externalId
    : externalId;
}

/** A search that finds nothing answers 200 too, so only a value at `found`, or else at `externalId`, is proof. */
export function judgeLookup(answer: Answer, call: ConnectorCall): CallResult {
  const { definition } = call.tool;
  const { externalId } = definition.result;
  const found = lookupOf(definition)?.found;
  const proofAt = found ?? externalId;
  if (proofAt === undefined || !provesEffect(answer, proofAt, call))
    return { kind: 'doubtful', reason: NOTHING, retryAfter: answer.retryAfter };
  const idAt = idPointerOf(answer, found, externalId);
  return { kind: 'succeeded', result: answer.result, externalId: externalIdIn(answer, idAt, call), idAt };
}
