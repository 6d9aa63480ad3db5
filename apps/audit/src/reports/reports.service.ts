import { Injectable, type StreamableFile } from '@nestjs/common';
import {
  DAY,
  HOUR,
  InvalidInput,
  LIMITS,
  MINUTE,
  type AuditRecord,
  type ExportQuery,
  type StatisticsQuery,
  type Tally,
  type AuditTotals,
  type TotalsQuery,
} from '#contracts';
import { hasRole, type Person } from '#service';
import { Finder, type Filters } from '../records/finder.js';
import { RecordsService } from '../records/records.service.js';
import { download, JSON_LINES, jsonLines } from '../streams.js';
import { Turns } from '../turns.js';
import { csvOf } from './csv.js';
import { ocsfOf } from './ocsf.js';
import { totalsOf } from './totals.js';

const PERIODS = { minute: MINUTE, hour: HOUR, day: DAY };
const MOST_PERIODS = 1500;

@Injectable()
export class ReportsService {
  constructor(
    private readonly records: RecordsService,
    private readonly finder: Finder,
    private readonly turns: Turns,
  ) {}

  /** Oldest first. */
  export(auditor: Person, { format, ...filters }: ExportQuery): StreamableFile {
    const records = this.turns.each(auditor.tenant, this.#all(auditor, filters));
    const name = `${auditor.tenant}-records`;
    if (format === 'csv') return download(csvOf(records), 'text/csv; charset=utf-8', `${name}.csv`);
    return download(jsonLines(records, format === 'ocsf' ? ocsfOf : undefined), JSON_LINES, `${name}.jsonl`);
  }

  async statistics(tenant: string, { per, ...filters }: StatisticsQuery): Promise<{ items: Tally[] }> {
    const span = (filters.to === undefined ? Date.now() : Date.parse(filters.to)) - Date.parse(filters.from);
    if (span / PERIODS[per] > MOST_PERIODS)
      throw new InvalidInput(`from: the range may span at most ${MOST_PERIODS} ${per}s`);
    const rows = await this.finder
      .facts(tenant, filters)
      .select(`date_trunc('${per}', decided_at, 'UTC')`, 'at')
      .addSelect('status', 'status')
      .addSelect('reason', 'reason')
      .addSelect('count(*)::integer', 'count')
      .andWhere('status IS NOT NULL')
      .groupBy('1, 2, 3')
      .orderBy('at')
      .getRawMany<Omit<Tally, 'at'> & { at: Date }>();
    return { items: rows.map((row) => ({ ...row, at: row.at.toISOString() })) };
  }

  totals(auditor: Person, { by, ...filters }: TotalsQuery): Promise<AuditTotals> {
    return totalsOf(this.finder.facts(auditor.tenant, filters), by, hasRole(auditor, 'auditor-sensitive'));
  }

  async *#all(auditor: Person, filters: Filters): AsyncGenerator<AuditRecord> {
    let cursor: string | undefined;
    do {
      const { items, next } = await this.records.search(
        auditor,
        { ...filters, limit: LIMITS.pageSize, cursor },
        'ASC',
      );
      yield* items;
      cursor = next ?? undefined;
    } while (cursor !== undefined);
  }
}
