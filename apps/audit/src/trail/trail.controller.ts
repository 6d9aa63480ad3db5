import { Controller } from '@nestjs/common';
import type { Handlers } from '#service';
import { TrailService } from './trail.service.js';

@Controller()
export class TrailController {
  constructor(private readonly trail: TrailService) {}

  readonly routes: Handlers = {
    'GET /v1/audit/changes': ({ caller, query }) => this.trail.search(caller.tenant, query),
  };
}
