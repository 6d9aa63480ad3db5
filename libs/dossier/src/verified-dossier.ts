import { z } from 'zod';
import {
  belongsTo,
  Document,
  InvalidInput,
  maySign,
  parseOwnJson,
  Summary,
  validate,
  type Approval,
  type Decision,
  type Dossier,
  type Effect,
  type Outcome,
  type Result,
  type Signed,
} from '#contracts';
import { digestBytes, digestJson, newSalt, salted, type Keyring, type Signer } from '#crypto';

// Every service reads these for each call.
const [QuickDocument, QuickSummary] = [z.compile(Document), z.compile(Summary)];

export type DocumentOf<Kind extends Document['kind']> = Extract<Document, { kind: Kind }>;

/** What a service says in a document. The dossier adds which intent it is about. */
export type Addition =
  Exclude<Document, Decision> extends infer Each
    ? Each extends Document
      ? Omit<Each, 'intentId' | 'follows'>
      : never
    : never;

export interface Entry<Content = Document> {
  signed: Signed;
  document: Content;
  digest: string;
}

function entryOf<Content>(document: Content, signer: Signer): Entry<Content> {
  const payload = JSON.stringify(document);
  const digest = digestBytes(payload);
  return { signed: signer.signInBatch(payload, digest), document, digest };
}

/** Only a document that holds argument values has a summary. Parsing keeps the fields that a summary names, and no others. */
function summaryOf(document: Document, digest: string): Summary | undefined {
  if (document.kind === 'approval')
    return QuickSummary.parse({ ...document, kind: 'approval-summary', digest });
  if (document.kind !== 'decision') return undefined;
  return QuickSummary.parse({
    ...document,
    kind: 'decision-summary',
    digest,
    intent: salted(document.salt, document.intentDigest),
    resources: document.effect?.resources ?? [],
  });
}

function summarize({ document, digest }: Entry, signer: Signer): Entry<Summary>[] {
  const summary = summaryOf(document, digest);
  return summary ? [entryOf(summary, signer)] : [];
}

/** `own`, followed by those of `others` that it lacks. */
function union<Content>(own: readonly Entry<Content>[], others: readonly Entry<Content>[]): Entry<Content>[] {
  const known = new Set(own.map(({ digest }) => digest));
  return [...own, ...others.filter(({ digest }) => !known.has(digest))];
}

/** @throws InvalidInput */
function verifyDocument<Content extends Document | Summary>(
  schema: z.ZodType<Content>,
  signed: Signed,
  keyring: Keyring,
): Entry<Content> {
  const digest = digestBytes(signed.payload);
  const signer = keyring.signerOf(signed.payload, signed.signature, digest);
  const document = validate(schema, parseOwnJson(signed.payload));
  if (!maySign(signer, document)) throw new InvalidInput(`${signer} may not sign this ${document.kind}`);
  return { signed, document, digest };
}

/**
 * A dossier in which every document is signed by the service that owns its kind, and is about this one intent and
 * its one effect. There is no other way to get at a dossier's content.
 */
export class VerifiedDossier {
  private constructor(
    readonly intent: Signed,
    readonly decision: Decision,
    readonly entries: readonly Entry[],
    readonly summaries: readonly Entry<Summary>[],
  ) {}

  static open(
    intent: Signed,
    ruling: Omit<Decision, 'kind' | 'intentDigest'>,
    signer: Signer,
  ): VerifiedDossier {
    const decision: Decision = {
      kind: 'decision',
      ...ruling,
      intentDigest: digestBytes(intent.payload),
      salt: newSalt(),
    };
    const entry = entryOf(decision, signer);
    return new VerifiedDossier(intent, decision, [entry], summarize(entry, signer));
  }

  /** @throws InvalidInput */
  static verify({ intent, documents, summaries = [] }: Dossier, keyring: Keyring): VerifiedDossier {
    const entries = documents.map((signed) => verifyDocument(QuickDocument, signed, keyring));
    const [decision, ...additions] = entries.map(({ document }) => document);
    if (decision?.kind !== 'decision') throw new InvalidInput('the dossier does not begin with a decision');
    if (decision.intentDigest !== digestBytes(intent.payload))
      throw new InvalidInput('the decision is about another intent');

    for (const document of additions) {
      if (document.kind === 'decision' || !belongsTo(document, decision))
        throw new InvalidInput(`the ${document.kind} belongs to another dossier`);
    }
    const own = summaries
      .map((signed) => verifyDocument(QuickSummary, signed, keyring))
      .filter(({ document }) => entries.some(({ digest }) => digest === document.digest));
    return new VerifiedDossier(intent, decision, entries, own);
  }

  get intentId(): string {
    return this.decision.intentId;
  }

  /** @throws InvalidInput for an intent that was denied before it had one */
  get effect(): Effect {
    if (!this.decision.effect) throw new InvalidInput('the dossier has no effect');
    return this.decision.effect;
  }

  get fingerprint(): string {
    if (!this.decision.fingerprint) throw new InvalidInput('the dossier has no fingerprint');
    return this.decision.fingerprint;
  }

  get approval(): Approval | undefined {
    return this.all('approval')[0];
  }

  /** Policy's decision, and then each of dispatch's revalidations. */
  get rulings(): DocumentOf<'decision' | 'revalidation'>[] {
    return [this.decision, ...this.all('revalidation')];
  }

  get outcome(): Outcome | undefined {
    return this.all('outcome').at(-1);
  }

  /** About how many bytes it has. */
  get size(): number {
    return this.entries.reduce(
      (size, { signed }) => size + signed.payload.length,
      this.intent.payload.length,
    );
  }

  /** After this, nothing is sent. */
  get deadline(): number {
    return Date.parse(this.approval?.expiresAt ?? this.decision.deadline);
  }

  /** Policy allowed it, or held it and a person approved. */
  get isCleared(): boolean {
    const { verdict } = this.decision;
    return verdict === 'allow' || (verdict === 'require_approval' && this.approval?.status === 'approved');
  }

  /** The salted digest by which an outcome names its result. */
  digestOfResult(result: Result): string {
    return salted(this.decision.salt, digestJson(result));
  }

  all<Kind extends Document['kind']>(kind: Kind): DocumentOf<Kind>[] {
    return this.entries
      .map(({ document }) => document)
      .filter((document): document is DocumentOf<Kind> => document.kind === kind);
  }

  append(addition: Addition, signer: Signer): VerifiedDossier {
    const { intentId } = this;
    const document: Document =
      addition.kind === 'outcome'
        ? { ...addition, intentId, follows: this.entries.map(({ digest }) => digest) }
        : { ...addition, intentId };
    if (document.kind === 'approval') document.salt = newSalt();
    const entry = entryOf(document, signer);
    const summaries = [...this.summaries, ...summarize(entry, signer)];
    return new VerifiedDossier(this.intent, this.decision, [...this.entries, entry], summaries);
  }

  /** This dossier, followed by the documents that only the other copy has. */
  merge(other: VerifiedDossier): VerifiedDossier {
    if (other.entries[0]?.digest !== this.entries[0]?.digest)
      throw new InvalidInput('the two dossiers have different decisions');
    const entries = union(this.entries, other.entries);
    return new VerifiedDossier(this.intent, this.decision, entries, union(this.summaries, other.summaries));
  }

  toJSON(): Dossier {
    return {
      intent: this.intent,
      documents: this.entries.map(({ signed }) => signed),
      summaries: this.summaries.map(({ signed }) => signed),
    };
  }
}
