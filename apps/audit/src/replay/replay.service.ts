import { setImmediate } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import {
  describePath,
  Document,
  inOrder,
  InvalidInput,
  parseOwnJson,
  Problem,
  type ReplayLine,
  type ReplayRequest,
  type ReplayTotals,
} from '#contracts';
import { Keyring } from '#crypto';
import { Database } from '#database';
import { findBundleFaults } from '#domain';
import { hasRole, type Person } from '#service';
import { bySize, documentsOf } from '../documents/stored.js';
import { PastAuthority } from './past-authority.js';
import { BEFORE_ALL, type Place } from './place.js';
import { differenceOf, isOfAuthority, type PastRuling } from './recompute.js';

const PAGE = 200;

const RECORDS = `
  SELECT DISTINCT position, decided_at AS "decidedAt", id FROM ledger.records
  WHERE tenant = $1 AND (position, decided_at, id) > ($2, $3, $4) AND decided_at >= $5 AND decided_at < $6
  ORDER BY position, decided_at, id LIMIT ${PAGE}`;

const byPosition = (a: PastRuling, b: PastRuling): number =>
  a.ruling.authorityPosition - b.ruling.authorityPosition;

/** Makes past decisions again, with the same `decide`, from the authority log as it stood. */
@Injectable()
export class ReplayService {
  constructor(
    private readonly database: Database,
    private readonly keyring: Keyring,
  ) {}

  /** Checks the request at once, and replays as the answer is read. */
  async replay(person: Person, request: ReplayRequest): Promise<AsyncGenerator<ReplayLine>> {
    if (request.bundle) {
      if (!hasRole(person, 'policy-admin') && !hasRole(person, 'auditor-sensitive')) {
        throw new Problem(
          'forbidden',
          "A bundle's rules can probe past arguments, so this needs the role policy-admin or auditor-sensitive.",
        );
      }
      const [fault] = await findBundleFaults(request.bundle, { most: 1 });
      if (fault) throw new InvalidInput(`${describePath(['bundle', ...fault.path])}: ${fault.message}`);
    }
    return this.#lines(person.tenant, request);
  }

  async *#lines(tenant: string, { from, to, ...proposed }: ReplayRequest): AsyncGenerator<ReplayLine> {
    const isProposal = (proposed.bundle ?? proposed.users ?? proposed.agents) !== undefined;
    const history = new PastAuthority(this.database, this.keyring, tenant, proposed);
    const totals: ReplayTotals = { same: 0, different: 0, notOfAuthority: 0, erased: 0 };
    let waiting: PastRuling[] = [];
    let last: Place | undefined = BEFORE_ALL;

    while (last) {
      const places: Place[] = await this.database.query<Place>(RECORDS, [
        tenant,
        last.position,
        last.decidedAt,
        last.id,
        // As dates, because PostgreSQL does not read every time that RFC 3339 allows.
        from === undefined ? '-infinity' : new Date(from),
        to === undefined ? 'infinity' : new Date(to),
      ]);
      const [page = []] = await bySize(this.database, places);
      last = page.at(-1);
      history.refresh();
      // Dispatch ruled later than policy did, so its rulings wait until the records have come that far.
      const rulings = [...waiting, ...(await this.#rulingsOf(page, !isProposal, totals))].sort(byPosition);
      const reached = last?.position ?? Infinity;
      waiting = rulings.filter(({ ruling }) => ruling.authorityPosition > reached);

      for (const past of rulings.slice(0, rulings.length - waiting.length)) {
        // A page of costly rules would hold the process.
        await setImmediate();
        const authority = await history.at(past.ruling.authorityPosition);
        await authority.catalog.prepare(past.decision.tool);
        const difference = differenceOf(past, authority, isProposal);
        totals[difference ? 'different' : 'same']++;
        if (difference) yield difference;
      }
      yield { type: 'totals', ...totals, done: !last };
    }
  }

  async #rulingsOf(page: Place[], withDispatch: boolean, totals: ReplayTotals): Promise<PastRuling[]> {
    const kinds = ['intent', 'decision', ...(withDispatch ? ['revalidation'] : [])];
    const ids = page.map(({ id }) => id);
    const byIntent = await documentsOf(this.database, ids, withDispatch ? 'all' : 'values');
    return page.flatMap(({ id }) => {
      const own = (byIntent.get(id) ?? []).filter(({ kind }) => kinds.includes(kind));
      const intent = own.find(({ kind }) => kind === 'intent')?.payload;
      const documents = inOrder(
        new Map(
          own
            .filter(({ kind }) => kind !== 'intent')
            .map(({ digest, payload }) => [digest, Document.parse(parseOwnJson(payload))]),
        ),
      );
      const decision = documents.find((document) => document.kind === 'decision');
      if (intent === undefined || !decision) {
        totals.erased++;
        return [];
      }
      const rulings = documents.filter(
        (document) => document.kind === 'decision' || document.kind === 'revalidation',
      );
      const replayable = rulings.filter(isOfAuthority);
      totals.notOfAuthority += rulings.length - replayable.length;
      return replayable.map((ruling) => ({
        intent,
        decision,
        ruling,
        earlier: rulings.slice(0, rulings.indexOf(ruling)),
      }));
    });
  }
}
