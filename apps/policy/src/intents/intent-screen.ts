import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { AuthorityView, LeakScreen } from '#authority-log';
import { InvalidInput, isJsonObject, leakOf, withheldId, type IntentRequest, type Leak } from '#contracts';
import { digestBytes, newSalt } from '#crypto';
import { Database, readContent } from '#database';
import type { Detector } from '#egress';
import type { Candidate } from './candidate.js';

const WITHHELD = '[withheld]';

type Part = [where: string, text: string];

/**
 * Every text that the workload chose. The protocol's fixed words are left out, because a short secret may happen to
 * equal one.
 */
function partsOf({ request, signed }: Candidate, isKnownTool: boolean): Part[] {
  if (request instanceof InvalidInput) return [['the intent', signed.payload]];
  const { specversion, type, time, data, ...attributes } = request;
  const { arguments: args, reason, evidence, tool, ...rest } = data;
  const { id, source, ...extensions } = attributes;
  return [
    ['the arguments', JSON.stringify(args)],
    ['the reason or the evidence', JSON.stringify([reason ?? '', evidence ?? ''])],
    [
      'the intent',
      JSON.stringify([
        id,
        source,
        extensions,
        signed.signature,
        isKnownTool ? '' : tool,
        ...Object.values(rest),
      ]),
    ],
  ];
}

/**
 * The digest of every argument that looks like an attachment. The tool, which says which are, has not been looked up
 * yet.
 */
const digestsIn = ({ data }: IntentRequest): string[] =>
  Object.values(data.arguments)
    .flat()
    .map((value) => (isJsonObject(value) ? value.digest : undefined))
    .filter((digest) => typeof digest === 'string');

/**
 * Replaces an intent that holds a credential by a stand-in, which says only whose call it was. The salt keeps its
 * digest from confirming a guess.
 */
async function withheld(candidate: Candidate, leak: Leak, detector: Detector): Promise<Candidate> {
  const { request, signed } = candidate;
  const unless = async (text: string, standIn: string): Promise<string> =>
    (await detector.find(Buffer.from(text))) === undefined ? text : standIn;
  const salt = newSalt();
  const requestId = await unless(candidate.requestId, withheldId(signed));
  const tool = candidate.tool && (await unless(candidate.tool, WITHHELD));
  return {
    ...candidate,
    leak,
    requestId,
    tool,
    signed: {
      payload: JSON.stringify({ withheld: digestBytes(signed.payload), salt }),
      signature: digestBytes(signed.signature),
    },
    request:
      request instanceof InvalidInput
        ? new InvalidInput(leak.reason.message)
        : {
            specversion: request.specversion,
            type: request.type,
            time: request.time,
            id: requestId,
            source: WITHHELD,
            data: {
              tool: tool ?? WITHHELD,
              arguments: {},
              // The sources' names are withheld, but the task still counts as exposed.
              untrustedSources: request.data.untrustedSources.slice(0, 1).map(() => WITHHELD),
            },
          },
  };
}

/** Searches an intent for stored credentials before it is decided or stored, and withholds one that holds any. */
@Injectable()
export class IntentScreen {
  /** What each detector found in an attachment. */
  readonly #searched = new WeakMap<Detector, LRUCache<string, { label: string | undefined }>>();
  /** A tenant's attachments are read one at a time, which bounds the memory that it can take. */
  readonly #reading = new Map<string, Promise<unknown>>();

  constructor(
    private readonly screen: LeakScreen,
    private readonly view: AuthorityView,
    private readonly database: Database,
  ) {}

  /** Catch up first, and never call it inside a transaction. */
  async check(candidate: Candidate): Promise<Candidate> {
    const { grant, request } = candidate;
    const detector = await this.screen.detectorOf(grant.tenant);
    if (detector.isEmpty) return candidate;
    const isKnownTool = this.view.of(grant.tenant).catalog.tool(candidate.tool ?? '') !== undefined;
    for (const [where, text] of partsOf(candidate, isKnownTool)) {
      const label = await detector.find(Buffer.from(text));
      if (label !== undefined) return withheld(candidate, leakOf(where, label), detector);
    }

    const named = request instanceof InvalidInput ? [] : digestsIn(request);
    if (named.length === 0) return candidate;
    const uploads = await this.database.query<{ digest: string }>(
      'SELECT digest FROM policy.uploads WHERE task = $1 AND digest = ANY($2)',
      [grant.task, named.filter((digest) => /^sha256:\w+$/.test(digest))],
    );
    const searched = uploads.map(({ digest }) => digest);
    for (const digest of searched) {
      const label = await this.#oneAtATime(grant.tenant, () => this.#search(grant.tenant, digest, detector));
      if (label !== undefined) return withheld(candidate, leakOf('the attachment', label), detector);
    }
    return { ...candidate, searched };
  }

  async #search(tenant: string, digest: string, detector: Detector): Promise<string | undefined> {
    const results = this.#searched.get(detector) ?? new LRUCache({ max: 100 });
    this.#searched.set(detector, results);
    const known = results.get(digest);
    if (known) return known.label;
    // Damaged bytes read as missing. No service sends or shows them, so they cannot leak anything.
    const bytes = await readContent(this.database, tenant, digest);
    const label = bytes && (await detector.find(bytes));
    if (bytes) results.set(digest, { label });
    return label;
  }

  #oneAtATime<Value>(tenant: string, work: () => Promise<Value>): Promise<Value> {
    const queued = (this.#reading.get(tenant) ?? Promise.resolve()).then(work, work).finally(() => {
      if (this.#reading.get(tenant) === queued) this.#reading.delete(tenant);
    });
    this.#reading.set(tenant, queued);
    return queued;
  }
}
