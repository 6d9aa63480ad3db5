import type { Transaction } from '#database';
import { distinctMeters, meterKey, overLimit, type Charge, type Meter, type Ruling } from '#domain';
import { ReservationRow } from './reservation.entity.js';

/** A budget of rows, in a form that can be stored until the result is there to count. */
export interface RowBudget extends Meter {
  limit: number;
}

export const rowBudgetsOf = (charges: Charge[]): RowBudget[] =>
  charges.flatMap(({ unit, budget, window, limit }) =>
    unit === 'rows' ? { budget, window, limit: Number(limit) } : [],
  );

const USED = `
  WITH clock AS MATERIALIZED (SELECT clock_timestamp() AS now)
  SELECT key, (SELECT now FROM clock), CASE WHEN span IS NULL
    THEN (SELECT used FROM dispatch.budgets WHERE budgets.id = wanted.id)
    ELSE (SELECT sum(amount) FROM dispatch.reservations
          WHERE budget = wanted.id AND reserved_at > (SELECT now FROM clock) - span * interval '1 ms')
  END AS used
  FROM unnest($1::text[], $2::text[], $3::float8[]) AS wanted (key, id, span)`;

/** The budgets that a batch draws on, locked from before they are read until what it took is committed. */
export class Budgets {
  readonly #reservations: ReservationRow[] = [];
  readonly #taken = new Map<string, bigint>();

  private constructor(
    private readonly tx: Transaction,
    private readonly usedBefore: Map<string, bigint>,
    private readonly now: Date,
  ) {}

  static async lock(tx: Transaction, wanted: Meter[]): Promise<Budgets> {
    if (wanted.length === 0) return new Budgets(tx, new Map(), new Date());
    const meters = distinctMeters(wanted);
    const locking = tx.lock(meters.map(({ budget }) => budget));
    // The clock is read after the locks are held, or waiting for them would shorten a reservation's stay in its window.
    const [, budgets] = await Promise.all([locking, Budgets.#read(tx, meters)]);
    return budgets;
  }

  /** What budgets have used, for a caller that takes nothing and so needs no lock. */
  static async peek(tx: Transaction, wanted: Meter[]): Promise<(meter: Meter) => bigint> {
    const budgets = await Budgets.#read(tx, distinctMeters(wanted));
    return (meter) => budgets.#used(meter);
  }

  static async #read(tx: Transaction, meters: Meter[]): Promise<Budgets> {
    const rows = await tx.query<{ key: string; now: Date; used: string | null }>(USED, [
      meters.map(meterKey),
      meters.map(({ budget }) => budget),
      meters.map(({ window }) => window ?? null),
    ]);
    const now = rows[0]?.now ?? new Date();
    return new Budgets(tx, new Map(rows.map(({ key, used }) => [key, BigInt(used ?? 0)])), now);
  }

  /** Takes all of the charges, or none of them and says why. Rows are taken later, so here only room for them is checked. */
  reserve(intentId: string, charges: Charge[]): Ruling | undefined {
    const needed = charges.filter(({ unit, amount }) => unit !== 'rows' || amount > 0n);
    const excess = overLimit(needed, (charge) => this.#used(charge));
    if (!excess) this.charge(intentId, needed);
    return excess;
  }

  /** Takes the charges whether or not they fit. */
  charge(intentId: string, charges: Charge[]): void {
    for (const { budget, amount, unit, isRefundable = unit === 'money' } of charges) {
      if (unit !== 'rows') this.#take(intentId, budget, amount, isRefundable);
    }
  }

  /** How many rows fit into every one of these budgets. */
  rowsLeft(budgets: RowBudget[]): number {
    return Math.max(0, Math.min(...budgets.map((each) => each.limit - Number(this.#used(each)))));
  }

  takeRows(intentId: string, budgets: RowBudget[], rows: number): void {
    if (rows > 0) for (const { budget } of budgets) this.#take(intentId, budget, BigInt(rows), false);
  }

  save(): void {
    if (this.#reservations.length === 0) return;
    void this.tx.writeAll(ReservationRow, this.#reservations);
    this.tx.send(
      `INSERT INTO dispatch.budgets
       SELECT id, amount, now() FROM unnest($1::text[], $2::numeric[]) AS taken (id, amount) ORDER BY id
       ON CONFLICT (id) DO UPDATE SET used = budgets.used + excluded.used, used_at = now()`,
      [[...this.#taken.keys()], Array.from(this.#taken.values(), String)],
    );
  }

  #used(meter: Meter): bigint {
    return (this.usedBefore.get(meterKey(meter)) ?? 0n) + (this.#taken.get(meter.budget) ?? 0n);
  }

  #take(intentId: string, budget: string, amount: bigint, refundable: boolean): void {
    this.#taken.set(budget, (this.#taken.get(budget) ?? 0n) + amount);
    this.#reservations.push({ intentId, budget, amount: String(amount), refundable, reservedAt: this.now });
  }
}

/** Gives back the money, and a consent's calls, reserved for effects that are known not to have occurred. */
export function refund(tx: Transaction, intentIds: string[]): void {
  if (intentIds.length === 0) return;
  tx.send(
    `WITH released AS (DELETE FROM dispatch.reservations WHERE intent_id = ANY($1) AND refundable RETURNING budget, amount)
     UPDATE dispatch.budgets SET used = used - total
     FROM (SELECT budget, sum(amount) AS total FROM released GROUP BY budget) AS refunds WHERE id = budget`,
    [intentIds],
  );
}
