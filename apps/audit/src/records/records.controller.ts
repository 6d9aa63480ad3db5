import { Controller } from '@nestjs/common';
import type { Handlers } from '#service';
import { RecordsService } from './records.service.js';

@Controller()
export class RecordsController {
  constructor(private readonly records: RecordsService) {}

  readonly routes: Handlers = {
    'GET /v1/audit/records': ({ caller, query }) => this.records.search(caller, query),
    'GET /v1/audit/records/{intentId}': ({ caller, params }) => this.records.get(caller, params.intentId),
  };
}
