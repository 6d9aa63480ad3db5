import { Controller } from '@nestjs/common';
import type { Handlers } from '#service';
import { Turns } from '../turns.js';
import { RetentionService } from './retention.service.js';

@Controller()
export class RetentionController {
  constructor(
    private readonly retention: RetentionService,
    private readonly turns: Turns,
  ) {}

  readonly routes: Handlers = {
    'GET /v1/audit/retention': ({ caller }) => this.retention.get(caller.tenant),
    'PUT /v1/audit/retention': ({ caller, body }) => this.retention.set(caller, body),
    'POST /v1/audit/erasures': ({ caller, body }) =>
      this.turns.take(caller.tenant, () => this.retention.erase(caller, body)),
  };
}
