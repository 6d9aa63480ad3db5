import { setTimeout } from 'node:timers/promises';
import { Controller } from '@nestjs/common';
import { holdsChange, readChange } from '#authority-log';
import type { BusRecord } from '#bus';
import { Keyring } from '#crypto';
import { Database, type Transaction } from '#database';
import { Consumes } from '#service';
import { Stage } from '#stage';
import { BundleWatch } from '../alerts/bundle-watch.js';
import { ChangeRow } from './change.entity.js';

/** A pause that lets catch-up markers gather. Each would otherwise cost a fetch and a write. */
const REST = 200;

interface Arrival {
  row: ChangeRow;
  partition: number;
}

async function file(tx: Transaction, arrivals: Arrival[]): Promise<void> {
  await tx.writeAll(
    ChangeRow,
    arrivals.map(({ row }) => row),
    'keep',
  );
  await tx.query(
    'INSERT INTO audit.tenants SELECT * FROM unnest($1::text[], $2::integer[]) ON CONFLICT DO NOTHING',
    [arrivals.map(({ row }) => row.tenant), arrivals.map(({ partition }) => partition)],
  );
}

@Controller()
export class HistoryConsumer {
  constructor(
    private readonly stage: Stage,
    private readonly database: Database,
    private readonly keyring: Keyring,
    private readonly bundles: BundleWatch,
  ) {}

  @Consumes('authority')
  async changes(records: BusRecord[]): Promise<void> {
    const open = (record: BusRecord): Arrival => {
      const { change, signed } = readChange(record, this.keyring);
      const { tenant, kind, id, version } = change;
      return {
        row: { tenant, kind, id, version, position: record.offset, ...signed },
        partition: record.partition,
      };
    };
    await this.stage.run(records.filter(holdsChange), open, async (arrivals) => {
      await this.database.transaction((tx) => file(tx, arrivals));
      if (arrivals.some(({ row }) => row.kind === 'bundle')) this.bundles.wake();
    });

    // Markers count too: a ruling's position may be that of a marker.
    const reached = new Map(records.map(({ partition, offset }) => [partition, offset]));
    await this.database.query(
      `INSERT INTO audit.progress SELECT * FROM unnest($1::integer[], $2::float8[]) ORDER BY 1
       ON CONFLICT (partition) DO UPDATE SET position = greatest(progress.position, excluded.position)`,
      [[...reached.keys()], [...reached.values()]],
    );
    if (!records.some(holdsChange) && records.length < 100) await setTimeout(REST);
  }
}
