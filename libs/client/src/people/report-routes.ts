import type { Readable } from 'node:stream';
import { z } from 'zod';
import {
  Alert,
  DeadLetter,
  parseOwnJson,
  ReplayLine,
  Tally,
  validate,
  type AlertQuery,
  type ExportQuery,
  type PageQuery,
  type ReplayRequest,
  type ReplayTotals,
  type StatisticsQuery,
} from '#contracts';
import { Unreachable } from '../transport/errors.js';
import { withJson, type Http } from '../transport/http.js';
import type { Listing } from '../transport/listing.js';
import { readLines } from '../transport/read-lines.js';

export type ReplayDifference = Extract<ReplayLine, { type: 'difference' }>;

/** What the audit can tell beyond single records. */
export class ReportRoutes {
  constructor(private readonly http: Http) {}

  /** Newest first. */
  alerts(query?: Partial<AlertQuery>): Listing<Alert> {
    return this.http.list(Alert, '/v1/audit/alerts', query);
  }

  deadLetters(paging?: Partial<PageQuery>): Listing<DeadLetter> {
    return this.http.list(DeadLetter, '/v1/audit/dead-letters', paging);
  }

  /** The matching records, oldest first. */
  export(query: Partial<ExportQuery> = {}): Promise<Readable> {
    return this.http.stream({ method: 'GET', path: '/v1/audit/export', query });
  }

  async statistics(query: Partial<StatisticsQuery> & { from: string }): Promise<Tally[]> {
    return (await this.http.get(z.object({ items: z.array(Tally) }), '/v1/audit/statistics', query)).items;
  }

  /** Makes past decisions again, under their own bundles or another, and hears of each that comes out otherwise. */
  async replay(
    request: z.input<typeof ReplayRequest>,
    onDifference: (difference: ReplayDifference) => void = () => undefined,
  ): Promise<ReplayTotals> {
    const input = await this.http.stream(withJson('POST', '/v1/audit/replays', request));
    for await (const text of readLines(input)) {
      const line = validate(ReplayLine, parseOwnJson(text));
      if (line.type === 'difference') onDifference(line);
      else if (line.done)
        return {
          same: line.same,
          different: line.different,
          notOfAuthority: line.notOfAuthority,
          erased: line.erased,
        };
    }
    throw new Unreachable('The replay broke off before its end.');
  }
}
