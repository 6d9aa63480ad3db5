import { z } from 'zod';
import type { Authenticated } from '#authority-log';
import {
  Id,
  IntentRequest,
  InvalidInput,
  JsonObject,
  orInvalid,
  parseCall,
  parseOwnJson,
  validate,
  withoutBom,
  type Grant,
  type Leak,
  type Signed,
} from '#contracts';
import { digestBytes, digestJson } from '#crypto';

/**
 * An intent before its decision. It is authenticated and has a request id, so it is owed an outcome, however wrong the
 * rest is.
 */
export interface Candidate extends Authenticated {
  requestId: string;
  requestKey: string;
  submission: string;
  tool: string | undefined;
  request: IntentRequest | InvalidInput;
  /** It held a stored credential, so `signed` and `request` only stand in for what was sent. */
  leak?: Leak;
  /**
   * The digests of the attachments that were searched for credentials. Any other had not been uploaded by then, and
   * counts as missing.
   */
  searched?: string[];
}

const Identified = z.compile(z.object({ id: Id }));
const Submitted = z.compile(z.object({ data: z.object({ tool: Id, arguments: JsonObject.default({}) }) }));
const Request = z.compile(IntentRequest);

/** A request id means nothing to another tenant, integration or principal. */
export const requestKeyOf = (
  { tenant, integration, principal }: Pick<Grant, 'tenant' | 'integration' | 'principal'>,
  requestId: string,
): string => digestJson([tenant, integration, principal, requestId]);

function requestIdOf(payload: string, content: unknown): string {
  if (!(content instanceof InvalidInput)) return validate(Identified, content).id;
  // JSON that the strict parser refuses may still say who is asking.
  const id = Identified.safeParse(orInvalid(() => parseOwnJson(withoutBom(payload)))).data?.id;
  if (id === undefined) throw content;
  return id;
}

/** The digest of the tool and its arguments, which tells a repeat from a different call under the same request id. */
export function submittedIn(
  { payload }: Signed,
  content: unknown = orInvalid(() => parseCall(payload)),
): Pick<Candidate, 'submission' | 'tool'> {
  const submitted = Submitted.safeParse(content).data?.data;
  return { submission: submitted ? digestJson(submitted) : digestBytes(payload), tool: submitted?.tool };
}

/** @throws InvalidInput when there is no request id to answer under */
export function readCandidate({ grant, signed }: Authenticated): Candidate {
  const content = orInvalid(() => parseCall(signed.payload));
  const requestId = requestIdOf(signed.payload, content);
  return {
    grant,
    signed,
    requestId,
    requestKey: requestKeyOf(grant, requestId),
    ...submittedIn(signed, content),
    request: content instanceof InvalidInput ? content : orInvalid(() => validate(Request, content)),
  };
}
