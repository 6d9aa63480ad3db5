import type { BusRecord } from '#bus';
import { PrintRecord } from '#contracts';
import type { Keyring } from '#crypto';

const BEGINNING = Buffer.from('{"kind":"prints"');

/** Prints share the log with the changes of authority, so that catching up covers them too. */
export const holdsPrints = ({ value }: BusRecord): boolean =>
  value?.subarray(0, BEGINNING.length).equals(BEGINNING) ?? false;

/** @throws InvalidInput for a forgery, and KeyringBehind */
export function readPrints(record: BusRecord, keyring: Keyring): PrintRecord {
  keyring.requireInTime(record.value ?? '', record.signature, record.at);
  return keyring.readFrom('credentials', PrintRecord, record);
}

const isForgotten = ({ forgetAt }: PrintRecord, now: number): boolean =>
  forgetAt !== undefined && Date.parse(forgetAt) <= now;

/** The latest version of each print record, by tenant. */
export class PrintRecords {
  readonly #tenants = new Map<string, Map<string, PrintRecord>>();
  readonly #live = new Map<string, PrintRecord[]>();

  get tenants(): string[] {
    return [...this.#tenants.keys()];
  }

  /**
   * The tenant's prints that are not withdrawn. It returns the same array until one changes, so callers can cache by
   * it.
   */
  of(tenant: string): PrintRecord[] {
    const live =
      this.#live.get(tenant) ??
      [...(this.#tenants.get(tenant)?.values() ?? [])].filter(({ sealed }) => sealed !== undefined);
    this.#live.set(tenant, live);
    return live;
  }

  versionOf(tenant: string, id: string): number {
    return this.#tenants.get(tenant)?.get(id)?.version ?? 0;
  }

  apply(record: PrintRecord): void {
    const { tenant, id, version, at } = record;
    const records = this.#tenants.get(tenant) ?? new Map<string, PrintRecord>();
    const known = records.get(id);
    // A restore can bring a credential back. Its writer has then forgotten the withdrawal, and counts versions from 1
    // again.
    if (known && version <= known.version && !isForgotten(known, Date.parse(at))) return;
    this.#tenants.set(tenant, records.set(id, record));
    this.#live.delete(tenant);
  }

  forget(now: number): void {
    for (const records of this.#tenants.values()) {
      for (const record of records.values()) if (isForgotten(record, now)) records.delete(record.id);
    }
  }
}
