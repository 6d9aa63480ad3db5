import { Controller } from '@nestjs/common';
import { hasRole, type Handlers } from '#service';
import { download, JSON_LINES, jsonLines } from '../streams.js';
import { Turns } from '../turns.js';
import { EvidenceService } from './evidence.service.js';
import { ProofsService } from './proofs.service.js';

@Controller()
export class LogController {
  constructor(
    private readonly proofs: ProofsService,
    private readonly evidence: EvidenceService,
    private readonly turns: Turns,
  ) {}

  readonly routes: Handlers = {
    'GET /v1/audit/records/{intentId}/proof': ({ caller, params }) =>
      this.proofs.inclusion(caller.tenant, params.intentId),
    'GET /v1/audit/checkpoint': ({ caller, query }) =>
      this.proofs.checkpoint({ tenant: caller.tenant, log: query.log }),
    'GET /v1/audit/consistency': ({ caller, query }) =>
      this.proofs.consistency({ tenant: caller.tenant, log: query.log }, query.from),
    'GET /v1/audit/evidence': ({ caller, query: { log, redacted } }) => {
      const lines = this.evidence.lines(
        { tenant: caller.tenant, log },
        redacted || !hasRole(caller, 'auditor-sensitive'),
      );
      return download(
        this.turns.each(caller.tenant, jsonLines(lines)),
        JSON_LINES,
        `${caller.tenant}-${log}.jsonl`,
      );
    },
  };
}
