import type { Transaction } from '#database';
import { IntentRow } from './intent.entity.js';
import type { Candidate } from './candidate.js';

const callOf = ({ requestKey, submission }: Pick<IntentRow, 'requestKey' | 'submission'>): string =>
  `${requestKey} ${submission}`;

/** The request keys, among these, that an earlier intent has used. */
export async function takenKeys(tx: Transaction, keys: string[]): Promise<Set<string>> {
  const rows = await tx.query<{ key: string }>(
    'SELECT key FROM unnest($1::text[]) AS key WHERE EXISTS (SELECT FROM policy.intents WHERE request_key = key)',
    [keys],
  );
  return new Set(rows.map(({ key }) => key));
}

/**
 * The earlier intents under a batch's request ids. The ids stay locked, so two replicas cannot both treat one as new.
 */
export class RequestIds {
  readonly #changed = new Set<IntentRow>();

  private constructor(
    private readonly tx: Transaction,
    private readonly taken: Set<string>,
    private readonly calls: Map<string, IntentRow>,
    private readonly hasRepeats = calls.size > 0,
  ) {}

  static async lock(tx: Transaction, candidates: Candidate[]): Promise<RequestIds> {
    const keys = candidates.map(({ requestKey }) => requestKey);
    const [, taken] = await Promise.all([tx.lock(keys), takenKeys(tx, keys)]);
    const rows =
      taken.size === 0
        ? []
        : await tx.manager
            .createQueryBuilder(IntentRow, 'intent')
            .where(
              '(request_key, submission) IN (SELECT * FROM unnest(:keys ::text[], :submissions ::text[]))',
              {
                keys,
                submissions: candidates.map(({ submission }) => submission),
              },
            )
            .orderBy('intent.id')
            .setLock('pessimistic_write')
            .getMany();
    return new RequestIds(tx, taken, new Map(rows.map((row) => [callOf(row), row])));
  }

  /** The intent that this candidate repeats. */
  repeated(candidate: Candidate): IntentRow | undefined {
    return this.calls.get(callOf(candidate));
  }

  isTaken({ requestKey }: Candidate): boolean {
    return this.taken.has(requestKey);
  }

  remember(row: IntentRow): void {
    this.taken.add(row.requestKey);
    this.calls.set(callOf(row), row);
    this.#changed.add(row);
  }

  async save(): Promise<void> {
    await this.tx.writeAll(IntentRow, [...this.#changed], this.hasRepeats ? 'replace' : 'fail');
  }
}
