import { z } from 'zod';
import {
  AuditLink,
  AuditRecord,
  AUTHORITY_OWNERS,
  AUTHORS,
  belongsTo,
  Document,
  maySign,
  parseOwnJson,
  PublicJwk,
  RecordDetails,
  SENSITIVE_KINDS,
  Signed,
  Summary,
  validate,
  type Decision,
  type EvidenceLine,
  type Leaf,
} from '#contracts';
import { digestBytes, digestJson, importPublicKey, readSignature, salted, type Keyring } from '#crypto';
import { checkFields } from './fields.js';
import { demand, digestOf, readGenuine, validateOpenly } from './signed.js';

export type Entry = Extract<EvidenceLine, { type: 'entry' }>;

/** How much of an entry there was to check. One that is `unproved` lacks a document, and has no summary in its place. */
export type Coverage = 'whole' | 'redacted' | 'erased' | 'unproved';

const Salted = z.object({ kind: z.literal('decision'), intentDigest: z.string(), salt: z.string() });
const Heading = z.object({ kind: z.string(), intentId: z.string() });
const Granted = z.object({ body: AuditLink.extend({ key: PublicJwk }) });
type Grant = z.infer<typeof Granted>['body'];

const hasDigest = (value: unknown, digest: string | undefined): boolean =>
  digest !== undefined && digestOf(value) === digest;

const listedAs = ({ documents = [] }: Leaf, ...kinds: string[]): string[] =>
  documents.flatMap(({ kind, digest }) => (kinds.includes(kind) ? digest : []));

/** The documents, by the digests that a leaf lists them under. The intent's is salted with the decision's salt. */
function byDigest(documents: Signed[], leaf: Leaf): Map<string, Signed> {
  const given = new Map(documents.map((signed) => [digestBytes(signed.payload), signed]));
  const decision = given.get(listedAs(leaf, 'decision')[0] ?? '');
  const { salt, intentDigest } = Salted.safeParse(decision && parseOwnJson(decision.payload)).data ?? {};
  return new Map(
    [...given].map(([digest, signed]) => [digest === intentDigest ? salted(salt, digest) : digest, signed]),
  );
}

/** The entry must hold just what its leaf lists. Returns whether argument values are missing. */
function checkListed(entry: Entry, leaf: Leaf, given: Map<string, Signed>, mayLackValues: boolean): boolean {
  const listed = leaf.documents ?? [];
  for (const kind of ['intent', 'decision'])
    demand(listedAs(leaf, kind).length === 1, `its leaf does not list one ${kind}`);
  demand(
    [...given.keys()].every((digest) => listed.some((each) => each.digest === digest)),
    'one of its documents was changed',
  );
  const absent = [
    ...listed.filter(({ digest }) => !given.has(digest)).map(({ kind }) => kind),
    ...(entry.details ? [] : ['details']),
  ];
  const lost = absent.find((kind) => !mayLackValues || !SENSITIVE_KINDS.includes(kind));
  demand(lost === undefined, `its ${lost ?? ''} is missing`);
  demand(!entry.details || hasDigest(entry.details, leaf.details), 'its arguments were changed');
  demand(
    digestJson(entry.grants.map(({ payload }) => digestBytes(payload))) === digestJson(leaf.grants),
    'a grant of its chain was changed or is missing',
  );
  return absent.length > 0;
}

/** Checks who signed each of the services' documents. A kind that only a later release knows is passed over. */
function readDocuments(leaf: Leaf, given: Map<string, Signed>, keyring: Keyring) {
  const documents = new Map<string, Document>();
  const summaries: Summary[] = [];
  const digests: string[] = [];
  for (const { kind, digest } of leaf.documents ?? []) {
    if (kind === 'intent') continue;
    const isSummary = kind.endsWith('-summary');
    if (!isSummary) digests.push(digest);
    const signed = given.get(digest);
    if (!signed) continue;
    // Listed under another kind, a document would escape its comparison.
    const heading = validate(Heading, parseOwnJson(signed.payload));
    demand(heading.kind === kind, `its ${heading.kind} is listed as something else`);
    demand(heading.intentId === leaf.id, "it holds another intent's document");
    if (!Object.hasOwn(AUTHORS, kind)) continue;
    if (isSummary) summaries.push(readGenuine(Summary, signed, maySign, kind, keyring));
    else documents.set(digest, readGenuine(Document, signed, maySign, kind, keyring));
  }
  return { documents, summaries, digests };
}

function checkSummary(summary: Summary, leaf: Leaf): void {
  const kind = summary.kind.replace('-summary', '');
  demand(listedAs(leaf, kind).includes(summary.digest), `its summary is of another ${kind}`);
  if (summary.kind === 'decision-summary')
    demand(listedAs(leaf, 'intent').includes(summary.intent), 'its decision is about another intent');
}

function checkWorkload(intent: Signed, decision: Decision, grants: Grant[]): void {
  const { intentDigest, grant: id, effect, verdict, reason } = decision;
  demand(intentDigest === digestBytes(intent.payload), 'its decision is about another intent');
  // An intent that holds a stored secret is never kept. Policy puts a stand-in, with no signature, in its place.
  if (verdict === 'deny' && reason.code === 'credential_in_content' && !effect) return;
  const grant = grants.find((each) => each.id === id);
  const signature = readSignature(intent.signature);
  demand(
    !!grant && signature.kid === id && signature.isValid(intent.payload, importPublicKey(grant.key)),
    "its intent was not signed with its grant's key",
  );
}

/** @param lack why the entry may be without its argument values, if it may */
function checkRecord(entry: Entry, leaf: Leaf, keyring: Keyring, lack?: 'redacted' | 'erased'): Coverage {
  const given = byDigest(entry.documents, leaf);
  const lacksValues = checkListed(entry, leaf, given, lack !== undefined);
  const grants = entry.grants.map(
    (signed) =>
      readGenuine(Granted, signed, (signer) => signer === AUTHORITY_OWNERS.grant, 'grant', keyring).body,
  );
  const { documents, summaries, digests } = readDocuments(leaf, given, keyring);

  const all = [...documents.values(), ...summaries];
  const outcomes = all.filter((each) => each.kind === 'outcome');
  const record = validateOpenly(AuditRecord, entry.content);
  demand(
    outcomes.some(
      ({ sequence, follows }) =>
        sequence === record.outcome?.sequence && follows.every((each) => digests.includes(each)),
    ),
    'its leaf leaves out its outcome, or a document that its outcome follows',
  );

  for (const summary of summaries) checkSummary(summary, leaf);

  const intent = given.get(listedAs(leaf, 'intent')[0] ?? '');
  const details = entry.details && validateOpenly(RecordDetails, entry.details);
  const approvals = listedAs(leaf, 'approval');
  checkFields(record, details, { intent: intent?.payload, documents, summaries, grants, digests, approvals });
  const subject = { intentId: leaf.id, fingerprint: record.fingerprint ?? undefined };
  demand(
    all.every((each) => belongsTo(each, subject)),
    "it holds another effect's document",
  );
  const decision = all.find((each) => each.kind === 'decision');
  if (decision && intent) checkWorkload(intent, decision, grants);

  const isAttested = (digest: string): boolean =>
    documents.has(digest) || summaries.some((summary) => summary.digest === digest);
  if (!listedAs(leaf, 'decision', 'approval').every(isAttested)) return 'unproved';
  return lacksValues && lack ? lack : 'whole';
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
