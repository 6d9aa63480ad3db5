import { setImmediate } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import {
  Decision,
  parseOwnJson,
  Problem,
  type AuditRecord,
  type Bundle,
  type Spent,
  type SuggestionLine,
  type SuggestionRequest,
} from '#contracts';
import { Keyring } from '#crypto';
import { Database } from '#database';
import { NOTHING_SPENT, take } from '#domain';
import { hasRole, type Person } from '#service';
import { bySize, documentsOf } from '../documents/stored.js';
import { Finder } from '../records/finder.js';
import { PastAuthority } from '../replay/past-authority.js';
import { BEFORE_ALL, type Place } from '../replay/place.js';
import { Drafter } from './drafter.js';
import { judge } from './past-call.js';
import { isCharged, Spending } from './spending.js';

const PAGE = 200;

/** The latest revision of each record. */
const RECORDS = `
  SELECT DISTINCT ON (position, decided_at, id) position, decided_at AS "decidedAt", id, body FROM ledger.records
  WHERE tenant = $1 AND (position, decided_at, id) > ($2, $3, $4) AND decided_at >= $5 AND decided_at < $6 AND leaf <= $7
  ORDER BY position, decided_at, id, sequence DESC LIMIT ${PAGE}`;

interface Row extends Place {
  body: AuditRecord;
}

/** Drafts an agent's permissions and consents from its sealed records. It changes nothing. */
@Injectable()
export class SuggestService {
  constructor(
    private readonly database: Database,
    private readonly keyring: Keyring,
    private readonly view: AuthorityView,
    private readonly finder: Finder,
  ) {}

  /** Checks the request at once, and drafts as the answer is read. */
  async suggest(person: Person, request: SuggestionRequest): Promise<AsyncGenerator<SuggestionLine>> {
    await this.view.catchUp([person.tenant]);
    const today = this.view.of(person.tenant);
    const { catalog } = today;
    const { principal } = request;
    const agent = today.agent(request.agent);
    if (!agent) throw new Problem('not_found', `There is no agent ${request.agent}.`);
    if (principal !== undefined && !today.user(principal))
      throw new Problem('not_found', `There is no user ${principal}.`);

    const maySeeAmounts = hasRole(person, 'auditor-sensitive');
    const drafter = new Drafter({ agent, catalog, principal, maySeeAmounts });
    return this.#lines(person.tenant, request, { ...catalog.bundle, observe: undefined }, drafter);
  }

  async *#lines(
    tenant: string,
    { agent, from, to }: SuggestionRequest,
    bundle: Bundle,
    drafter: Drafter,
  ): AsyncGenerator<SuggestionLine> {
    // Every pass must read the same records, while more are sealed.
    const [newest] = await this.database.query<{ leaf: number | null }>(
      'SELECT max(leaf) AS leaf FROM ledger.records WHERE tenant = $1',
      [tenant],
    );
    const range = [
      from === undefined ? '-infinity' : new Date(from),
      to === undefined ? 'infinity' : new Date(to),
      newest?.leaf ?? -1,
    ];

    for (const visit of drafter.passes()) {
      const history = new PastAuthority(this.database, this.keyring, tenant, { bundle });
      const spending = new Spending(({ id }, inSandbox) => this.#spentBefore(tenant, from, id, inSandbox));
      let last: Place | undefined = BEFORE_ALL;
      while (last) {
        const page: Row[] = await this.database.query<Row>(RECORDS, [
          tenant,
          last.position,
          last.decidedAt,
          last.id,
          ...range,
        ]);
        last = page.at(-1);
        const own = page.filter(({ body }) => [body, ...body.chain].some(({ actor }) => actor === agent));
        for await (const [{ position, body }, decision] of this.#withDecisions(own))
          visit(await judge(body, decision, await history.at(position), spending));
        yield { type: 'progress' };
      }
    }
    yield { type: 'suggestion', suggestion: drafter.result() };
  }

  async #spentBefore(
    tenant: string,
    to: string | undefined,
    consent: string,
    inSandbox: boolean,
  ): Promise<Spent> {
    let spent = NOTHING_SPENT;
    if (to === undefined) return spent;
    let cursor: string | undefined;
    do {
      const { items, next } = await this.finder.page(tenant, { consent, to, cursor, limit: PAGE }, 'ASC');
      const charged = items.filter(({ body }) => isCharged(body) && (body.sandbox ?? false) === inSandbox);
      for await (const [, decision] of this.#withDecisions(charged))
        spent = take(spent, decision?.effect?.money, {}) ?? spent;
      cursor = next ?? undefined;
    } while (cursor);
    return spent;
  }

  /** An erased record has none. Other work gets the process between any two. */
  async *#withDecisions<Item extends { id: string }>(
    records: Item[],
  ): AsyncGenerator<[Item, Decision | undefined]> {
    for (const slice of await bySize(this.database, records)) {
      const ids = slice.map(({ id }) => id);
      const stored = await documentsOf(this.database, ids, 'values');
      for (const record of slice) {
        const decision = stored.get(record.id)?.find(({ kind }) => kind === 'decision');
        await setImmediate();
        yield [record, decision && Decision.parse(parseOwnJson(decision.payload))];
      }
    }
  }
}
