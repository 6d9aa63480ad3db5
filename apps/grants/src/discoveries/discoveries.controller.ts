import { Controller } from '@nestjs/common';
import type { Handlers } from '#service';
import { DiscoveriesService } from './discoveries.service.js';
import { HealthService } from './health.service.js';

@Controller()
export class DiscoveriesController {
  constructor(
    private readonly discoveries: DiscoveriesService,
    private readonly health: HealthService,
  ) {}

  readonly routes: Handlers = {
    'POST /v1/discoveries': ({ signed }) => this.discoveries.discover(signed),
    'PUT /v1/agents/{id}/health': ({ caller, params, body }) => this.health.report(caller, params.id, body),
    'GET /v1/agents/{id}/health': ({ caller, params }) => this.health.get(caller, params.id),
  };
}
