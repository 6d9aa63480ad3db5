import type pg from 'pg';
import { LIMITS, type JsonObject } from '#contracts';
import { valueOf } from './values.js';
import { TooMuch } from './wire.js';

/** Leaves room for what surrounds the rows, so that the result stays JSON. */
const ROW_BYTES = LIMITS.resultBytes - 4096;

export interface Rows {
  rows: JsonObject[];
  /** How many rows PostgreSQL says that the statement changed or returned. */
  count: number;
  /** There were more rows or bytes than the caps allow, and the rest was not read. */
  truncated: boolean;
}

export class DuplicateColumn extends Error {}

/** Runs one statement by PostgreSQL's extended protocol, which refuses a second and can stop at a row limit. */
export class CappedStatement implements pg.Submittable {
  readonly finished: Promise<Rows>;
  readonly #found: Rows = { rows: [], count: 0, truncated: false };
  #columns: pg.FieldDef[] = [];
  #bytes = 0;
  #finish: (error?: Error) => void = () => undefined;

  constructor(
    private readonly sql: string,
    private readonly values: (string | null)[],
    private readonly maxRows: number,
  ) {
    this.finished = new Promise((resolve, reject) => {
      this.#finish = (error) => (error ? reject(error) : resolve(this.#found));
    });
  }

  submit(connection: pg.Connection): void {
    connection.parse({ name: '', text: this.sql, types: [] }, true);
    connection.bind({ values: this.values }, true);
    connection.describe({ type: 'P' }, true);
    // One more than is kept, to learn whether there are more.
    connection.execute({ rows: String(this.maxRows + 1) }, true);
    connection.sync();
  }

  // The driver calls the rest, one for each kind of message.

  handleRowDescription({ fields }: { fields: pg.FieldDef[] }): void {
    this.#columns = fields;
    if (new Set(fields.map(({ name }) => name)).size < fields.length) this.#finish(new DuplicateColumn());
  }

  handleDataRow({ fields }: { fields: (string | null)[] }): void {
    if (this.#found.truncated) return;
    const row = Object.fromEntries(
      this.#columns.map(({ name, dataTypeID }, index) => [name, valueOf(fields[index] ?? null, dataTypeID)]),
    );
    this.#bytes += Buffer.byteLength(JSON.stringify(row)) + 1;
    if (this.#found.rows.length < this.maxRows && this.#bytes <= ROW_BYTES) this.#found.rows.push(row);
    else this.#cut();
  }

  handleCommandComplete({ text }: { text: string }): void {
    this.#found.count = Number(/ (\d{1,15})$/.exec(text)?.[1] ?? 0);
  }

  handlePortalSuspended(): void {
    this.#cut();
  }

  handleReadyForQuery(): void {
    this.#finish();
  }

  handleError(error: Error): void {
    if (error instanceof TooMuch) this.#cut();
    else this.#finish(error);
  }

  #cut(): void {
    this.#found.truncated = true;
    this.#finish();
  }
}
