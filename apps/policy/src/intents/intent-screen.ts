import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { AuthorityView, LeakScreen } from '#authority-log';
import { InvalidInput, JsonObject, leakOf, withheldId, type IntentRequest, type Leak } from '#contracts';
import { digestBytes } from '#crypto';
import { Database, readContent } from '#database';
import type { Detector } from '#egress';
import type { Proposal } from './proposal.js';

const WITHHELD = '[withheld]';

type Part = [where: string, text: string];

/** All that the workload chose to say. Fixed words are left out, since a short secret may happen to be one of them. */
function partsOf({ request, signed }: Proposal, isKnownTool: boolean): Part[] {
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

/** Whatever may be an attachment, since no tool has been looked up yet. */
const digestsIn = ({ data }: IntentRequest): string[] =>
  Object.values(data.arguments)
    .flat()
    .map((value) => JsonObject.safeParse(value).data?.digest)
    .filter((digest) => typeof digest === 'string');

/** Only what says whose call it was is left. The salt keeps the stand-in's own digest from confirming a guess. */
async function withheld(proposal: Proposal, leak: Leak, detector: Detector): Promise<Proposal> {
  const { request, signed } = proposal;
  const unless = async (text: string, standIn: string): Promise<string> =>
    (await detector.find(Buffer.from(text))) === undefined ? text : standIn;
  const salt = randomBytes(16).toString('base64url');
  const requestId = await unless(proposal.requestId, withheldId(signed));
  const tool = proposal.tool && (await unless(proposal.tool, WITHHELD));
  return {
    ...proposal,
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
              // The task has met them all the same.
              untrustedSources: request.data.untrustedSources.slice(0, 1).map(() => WITHHELD),
            },
          },
  };
}

/** Takes a stored credential out of an intent before anything is made of that intent. */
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
  async check(proposal: Proposal): Promise<Proposal> {
    const { grant, request } = proposal;
    const detector = await this.screen.detectorOf(grant.tenant);
    if (detector.isEmpty) return proposal;
    const isKnownTool = this.view.of(grant.tenant).catalog.tool(proposal.tool ?? '') !== undefined;
    for (const [where, text] of partsOf(proposal, isKnownTool)) {
      const label = await detector.find(Buffer.from(text));
      if (label !== undefined) return withheld(proposal, leakOf(where, label), detector);
    }

    const named = request instanceof InvalidInput ? [] : digestsIn(request);
    if (named.length === 0) return proposal;
    const uploads = await this.database.query<{ digest: string }>(
      'SELECT digest FROM policy.uploads WHERE task = $1 AND digest = ANY($2)',
      [grant.task, named.filter((digest) => /^sha256:\w+$/.test(digest))],
    );
    const searched = uploads.map(({ digest }) => digest);
    for (const digest of searched) {
      const label = await this.#inTurn(grant.tenant, () => this.#search(grant.tenant, digest, detector));
      if (label !== undefined) return withheld(proposal, leakOf('the attachment', label), detector);
    }
    return { ...proposal, searched };
  }

  async #search(tenant: string, digest: string, detector: Detector): Promise<string | undefined> {
    const results = this.#searched.get(detector) ?? new LRUCache({ max: 100 });
    this.#searched.set(detector, results);
    const known = results.get(digest);
    if (known) return known.label;
    // Bytes that are damaged are served to nobody.
    const bytes = await readContent(this.database, tenant, digest);
    const label = bytes && (await detector.find(bytes));
    if (bytes) results.set(digest, { label });
    return label;
  }

  #inTurn<Value>(tenant: string, work: () => Promise<Value>): Promise<Value> {
    const turn = (this.#reading.get(tenant) ?? Promise.resolve()).then(work, work).finally(() => {
      if (this.#reading.get(tenant) === turn) this.#reading.delete(tenant);
    });
    this.#reading.set(tenant, turn);
    return turn;
  }
}
