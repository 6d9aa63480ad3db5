import { Controller } from '@nestjs/common';
import type { Handlers } from '#service';
import { RetentionService } from './retention.service.js';

@Controller()
export class RetentionController {
  constructor(private readonly retention: RetentionService) {}

  readonly routes: Handlers = {
    'GET /v1/audit/retention': ({ caller }) => this.retention.get(caller.tenant),
    'PUT /v1/audit/retention': ({ caller, body }) => this.retention.set(caller, body),
    'POST /v1/audit/erasures': ({ caller, body }) => this.retention.erase(caller, body),
  };
}
