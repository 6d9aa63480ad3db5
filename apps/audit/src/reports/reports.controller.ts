import { Controller, type StreamableFile } from '@nestjs/common';
import type { Handlers } from '#service';
import { ReplayService } from '../replay/replay.service.js';
import { download, JSON_LINES, jsonLines } from '../streams.js';
import { SuggestService } from '../suggest/suggest.service.js';
import { Turns } from '../turns.js';
import { ReportsService } from './reports.service.js';

@Controller()
export class ReportsController {
  constructor(
    private readonly reports: ReportsService,
    private readonly replays: ReplayService,
    private readonly suggestions: SuggestService,
    private readonly turns: Turns,
  ) {}

  readonly routes: Handlers = {
    'GET /v1/audit/export': ({ caller, query }) => this.reports.export(caller, query),
    'GET /v1/audit/statistics': ({ caller, query }) =>
      this.turns.take(caller.tenant, () => this.reports.statistics(caller.tenant, query)),
    'GET /v1/audit/totals': ({ caller, query }) =>
      this.turns.take(caller.tenant, () => this.reports.totals(caller, query)),
    'POST /v1/audit/replays': async ({ caller, body }) =>
      this.#lines(caller.tenant, await this.replays.replay(caller, body), 'replay.jsonl'),
    'POST /v1/audit/suggestions': async ({ caller, body }) =>
      this.#lines(caller.tenant, await this.suggestions.suggest(caller, body), 'suggestion.jsonl'),
  };

  #lines(tenant: string, lines: AsyncGenerator, name: string): StreamableFile {
    return download(this.turns.each(tenant, jsonLines(lines)), JSON_LINES, name);
  }
}
