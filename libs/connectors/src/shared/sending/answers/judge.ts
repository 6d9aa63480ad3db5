import { externalIdOf, hasValue, reason, valueAt, type Reason } from '#contracts';
import { refused, scrubberOf } from '../call.js';
import type { ConnectorCall, CallResult } from '../sender.js';
import type { Answer } from './answer.js';
import { signOfFailure } from './signs.js';

// Reasons are public, so none of them quotes an answer.

const ACCEPTED = reason('accepted', 'The downstream has accepted the call (202), but it is not done yet.');

const unclear = (why: string): Reason => reason('response_unclear', `The downstream's answer ${why}.`);

/** The downstream's id for the effect: from the capped result, or else from the raw answer if it holds no secret. */
export function externalIdIn(
  { body = null, blocks = [], result }: Answer,
  pointer: string | undefined,
  { credential }: ConnectorCall,
): string | undefined {
  const unscrubbed = (result.encoding ? [] : [body, ...blocks]).flatMap(
    (part) => externalIdOf(part, pointer) ?? [],
  );
  return externalIdOf(result.body, pointer) ?? unscrubbed.find((id) => scrubberOf(credential)(id) === id);
}

function lacksExternalId({ body = null, blocks = [] }: Answer, { tool }: ConnectorCall): boolean {
  const pointer = tool.definition.result.externalId;
  if (pointer === undefined) return false;
  return ![body, ...blocks].map((part) => valueAt(part, pointer)).some((id) => id === 0 || hasValue(id));
}

/** Why a 2xx does not show that the call took effect. */
function doubtAbout(answer: Answer, hasFault: boolean, call: ConnectorCall): Reason | undefined {
  if (call.tool.definition.category === 'read') return undefined;
  if (answer.status === 202) return ACCEPTED;
  const sign = signOfFailure(answer, call);
  if (sign !== undefined) return unclear(sign);
  if (hasFault) return unclear("lacks something that a condition in the bundle's outcomes reads");
  return lacksExternalId(answer, call) ? unclear("lacks the tool's externalId") : undefined;
}

/**
 * What an answer means: first by the bundle's `outcomes`, then by the defaults.
 * @param failure the default for an answer that its protocol marks as no success
 */
export function judge(answer: Answer, call: ConnectorCall, failure?: CallResult): CallResult {
  const { status, result, retryAfter } = answer;
  const succeeded = (): CallResult => ({
    kind: 'succeeded',
    result,
    externalId: externalIdIn(answer, call.tool.definition.result.externalId, call),
  });
  const doubtful = (why: Reason): CallResult => ({
    kind: 'doubtful',
    reason: why,
    result,
    retryAfter,
    isTaken: status < 300,
  });

  const { then, hasFault } = call.tool.outcomeOf(answer);
  const said = `The downstream answered ${status}, and by the bundle's outcomes`;
  switch (then) {
    case 'succeeded':
      return succeeded();
    case 'failed':
      return {
        ...refused('downstream_rejected', `${said} it refused the call. The result has its answer.`),
        result,
      };
    case 'retry':
      return {
        ...refused('downstream_unavailable', `${said} it could not take the call yet.`),
        result,
        retryAfter: retryAfter ?? 0,
      };
    case 'unknown':
      return doubtful(reason('response_unclear', `${said} that does not show what became of the call.`));
    case undefined: {
      if (failure) return failure;
      const doubt = doubtAbout(answer, hasFault, call);
      return doubt ? doubtful(doubt) : succeeded();
    }
  }
}
