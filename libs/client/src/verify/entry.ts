import { z } from 'zod';
import {
  AUTHORITY_OWNERS,
  InvalidInput,
  parseOwnJson,
  PublicJwk,
  SENSITIVE_KINDS,
  Signed,
  validate,
  wellFormed,
  type EvidenceLine,
  type Leaf,
  type Service,
} from '#contracts';
import { digestBytes, digestJson, importPublicKey, readSignature, salted, type Keyring } from '#crypto';

export type Entry = Extract<EvidenceLine, { type: 'entry' }>;

/** How much of an entry there was to check. One that is `unproved` lacks a document, and has no summary in its place. */
export type Coverage = 'whole' | 'redacted' | 'erased' | 'unproved';

const AUTHORS: Record<string, Service[]> = {
  decision: ['policy'],
  'decision-summary': ['policy'],
  prompt: ['approvals'],
  approval: ['approvals'],
  'approval-summary': ['approvals'],
  issuance: ['credentials'],
  renewal: ['dispatch'],
  revalidation: ['dispatch'],
  outcome: ['policy', 'approvals', 'dispatch'],
};

// Only the fields that are compared, so that evidence of any release can be read.
const Identity = z.object({
  intentId: z.string(),
  tenant: z.string(),
  principal: z.string(),
  actor: z.string(),
  task: z.string(),
  requestId: z.string(),
});
const Call = z.object({ tool: z.string().nullish(), fingerprint: z.string().nullish() });
const Ending = z.object({
  sequence: z.int(),
  status: z.string(),
  reason: z.object({ code: z.string() }),
  externalId: z.string().nullish(),
  resultDigest: z.string().nullish(),
  reconciliation: z.object({ by: z.string(), evidence: z.string() }).nullish(),
});
const Following = z.object({ follows: z.array(z.string()) });
const Vote = z.object({
  user: z.string(),
  at: z.string(),
  authentication: z.object({ methods: z.array(z.string()), mfa: z.boolean() }),
  comment: z.string().nullish(),
});
const Answer = z.object({
  status: z.string(),
  approvers: z.array(Vote),
  rejectedBy: Vote.nullish(),
  consent: z.object({ id: z.string(), givenBy: z.string() }).nullish(),
});
const Touching = z.object({ resources: z.array(z.string()) });
const Ruled = z.object({ verdict: z.string(), reason: z.object({ code: z.string() }) });
const Chained = z.object({ chain: z.array(z.object({ id: z.string(), actor: z.string() })) });
const Told = z.object({ outcome: Ending, approval: Answer.nullable(), decisions: z.array(Ruled) });
const Summarizing = z.object({ digest: z.string(), intent: z.string().optional() });
const Salted = z.object({ kind: z.literal('decision'), intentDigest: z.string(), salt: z.string() });
const Heading = z.object({ kind: z.string(), intentId: z.string() });
const Decided = Ruled.extend({
  intentDigest: z.string(),
  grant: z.string(),
  effect: Touching.extend({ arguments: z.unknown() }).optional(),
});
const Granted = z.object({ body: z.object({ id: z.string(), key: PublicJwk }) });

function demand(holds: boolean, fault: string): asserts holds {
  if (!holds) throw new InvalidInput(fault);
}

const textOf = (schema: z.ZodType, value: unknown): string =>
  JSON.stringify(wellFormed(validate(schema, value)), (_, member: unknown) => member ?? undefined);

const agree = (schema: z.ZodType, a: unknown, b: unknown): boolean => textOf(schema, a) === textOf(schema, b);

/** What has no canonical form was never sealed, which is a fault of its entry and must not end the reading. */
function hasDigest(value: unknown, digest: string | undefined): boolean {
  try {
    return digestJson(value) === digest;
  } catch {
    return false;
  }
}

export function signedBy(signed: Signed, authors: Service[], what: string, keyring: Keyring): unknown {
  try {
    demand(
      authors.includes(keyring.signerOf(signed.payload, signed.signature)),
      'the wrong service signed it',
    );
  } catch (error) {
    throw error instanceof InvalidInput
      ? new InvalidInput(`its ${what} is not genuine: ${error.message}`)
      : error;
  }
  return parseOwnJson(signed.payload);
}

function checkWorkload(intent: Signed, decision: unknown, grants: unknown[]): void {
  const { intentDigest, grant: id, effect, verdict, reason } = validate(Decided, decision);
  demand(intentDigest === digestBytes(intent.payload), 'its decision is about another intent');
  // An intent that holds a stored secret is never kept. Policy puts a stand-in, with no signature, in its place.
  if (verdict === 'deny' && reason.code === 'credential_in_content' && !effect) return;
  const grant = grants.map((change) => validate(Granted, change).body).find((each) => each.id === id);
  const signature = readSignature(intent.signature);
  demand(
    !!grant && signature.kid === id && signature.isValid(intent.payload, importPublicKey(grant.key)),
    "its intent was not signed with its grant's key",
  );
}

/** By the digests that a leaf lists. The intent's is salted, with the decision's salt. */
function byDigest(documents: Signed[], leaf: Leaf): Map<string, Signed> {
  const given = new Map(documents.map((signed) => [digestBytes(signed.payload), signed]));
  const decision = given.get(leaf.documents?.find(({ kind }) => kind === 'decision')?.digest ?? '');
  const { salt, intentDigest } = Salted.safeParse(decision && parseOwnJson(decision.payload)).data ?? {};
  return new Map(
    [...given].map(([digest, signed]) => [digest === intentDigest ? salted(salt, digest) : digest, signed]),
  );
}

/** @param said policy's decision, or its summary */
function checkDecided(said: unknown, touched: unknown, content: unknown): void {
  demand(
    [Identity, Call, Chained].every((schema) => agree(schema, said, content)) &&
      agree(Ruled, said, validate(Told, content).decisions[0]),
    'it differs from the decision that policy signed',
  );
  demand(agree(Touching, touched, content), 'its resources are not those that policy signed');
}

function checkRecord(
  entry: Entry,
  leaf: Leaf,
  keyring: Keyring,
  lack: 'redacted' | 'erased' | undefined,
): Coverage {
  const given = byDigest(entry.documents, leaf);
  const listed = leaf.documents ?? [];
  const count = (wanted: string): number => listed.filter(({ kind }) => kind === wanted).length;
  for (const kind of ['intent', 'decision']) demand(count(kind) === 1, `its leaf does not list one ${kind}`);
  demand(
    [...given.keys()].every((digest) => listed.some((each) => each.digest === digest)),
    'one of its documents was changed',
  );
  const absent = [
    ...listed.filter(({ digest }) => !given.has(digest)).map(({ kind }) => kind),
    ...(entry.details ? [] : ['details']),
  ];
  const lost = absent.find((kind) => !lack || !SENSITIVE_KINDS.includes(kind));
  demand(lost === undefined, `its ${lost ?? ''} is missing`);
  demand(!entry.details || hasDigest(entry.details, leaf.details), 'its arguments were changed');
  demand(
    digestJson(entry.grants.map(({ payload }) => digestBytes(payload))) === digestJson(leaf.grants),
    'a grant of its chain was changed or is missing',
  );

  const grants = entry.grants.map((signed) => signedBy(signed, [AUTHORITY_OWNERS.grant], 'grant', keyring));
  const ofKind = (wanted: string): Signed[] =>
    listed.flatMap(({ kind, digest }) => (kind === wanted ? (given.get(digest) ?? []) : []));
  const read = new Map(
    Object.entries(AUTHORS).map(([kind, authors]) => [
      kind,
      ofKind(kind).map((signed) => signedBy(signed, authors, kind, keyring)),
    ]),
  );
  // Listed under another kind, a document would escape its comparison.
  for (const { kind, digest } of listed) {
    const signed = given.get(digest);
    if (!signed || kind === 'intent') continue;
    const heading = validate(Heading, parseOwnJson(signed.payload));
    demand(heading.kind === kind, `its ${heading.kind} is listed as something else`);
    demand(heading.intentId === leaf.id, "it holds another intent's document");
  }

  // Audit's own word is not enough: the record must say what the services signed.
  const { outcome, approval } = validate(Told, entry.content);
  const endings = (read.get('outcome') ?? []).filter((signed) => agree(Ending, signed, outcome));
  demand(endings.length > 0, 'its outcome is not one that a service signed');
  demand(
    endings.some((signed) =>
      validate(Following, signed).follows.every((digest) => listed.some((each) => each.digest === digest)),
    ),
    'its leaf leaves out a document that its outcome follows',
  );
  if (outcome.status !== 'denied') {
    const own = ofKind('outcome').filter(({ payload }) => agree(Ending, parseOwnJson(payload), outcome));
    for (const signed of own) signedBy(signed, ['dispatch'], 'outcome', keyring);
  }

  const isListed = (kind: string, digest: string | undefined): boolean =>
    listed.some((each) => each.kind === kind && each.digest === digest);
  const summariesOf = (kind: string): unknown[] => {
    const summaries = read.get(`${kind}-summary`) ?? [];
    for (const summary of summaries)
      demand(isListed(kind, validate(Summarizing, summary).digest), `its summary is of another ${kind}`);
    return summaries;
  };
  const [ruled, answered] = [summariesOf('decision'), summariesOf('approval')];
  for (const summary of ruled) {
    demand(isListed('intent', validate(Summarizing, summary).intent), 'its decision is about another intent');
    checkDecided(summary, summary, entry.content);
  }

  const answers = [...(read.get('approval') ?? []), ...answered];
  const isWithheld = answers.length < count('approval');
  demand(
    approval
      ? isWithheld || answers.some((signed) => agree(Answer, signed, approval))
      : count('approval') === 0,
    'its approval is not the one that approvals signed',
  );
  const [[decision] = [], [intent]] = [read.get('decision'), ofKind('intent')];
  if (decision !== undefined) {
    const { effect } = validate(Decided, decision);
    checkDecided(decision, effect ?? { resources: [] }, entry.content);
    demand(
      !effect ||
        !entry.details ||
        hasDigest(entry.details.arguments, digestJson(wellFormed(effect.arguments))),
      'its arguments are not those that policy signed',
    );
    if (intent) checkWorkload(intent, decision, grants);
  }
  if (isWithheld || (decision === undefined && ruled.length === 0)) return 'unproved';
  return absent.length > 0 && lack ? lack : 'whole';
}

/** @throws InvalidInput, whose message says what is wrong with the entry */
export function checkEntry(
  entry: Entry,
  leaf: Leaf,
  keyring: Keyring,
  { redacted, now }: { redacted: boolean; now: number },
): Coverage {
  demand(hasDigest(entry.content, leaf.content), 'its content is not what was sealed');
  demand(hasDigest(entry.filing ?? null, leaf.filing), 'the columns that searches find it by were changed');
  if (leaf.log === 'changes') {
    const { payload, signature } = validate(Signed, entry.content);
    keyring.signerOf(payload, signature);
    return 'whole';
  }
  const mayBeErased = Date.parse(leaf.keepUntil ?? '') <= now;
  return checkRecord(entry, leaf, keyring, redacted ? 'redacted' : mayBeErased ? 'erased' : undefined);
}
