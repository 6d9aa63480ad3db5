import { Controller } from '@nestjs/common';
import type { Handlers } from '#service';
import { StopsService } from './stops.service.js';

@Controller()
export class StopsController {
  constructor(private readonly stops: StopsService) {}

  readonly routes: Handlers = {
    'POST /v1/stops': ({ caller, body }) => this.stops.stop(caller, body),
    'GET /v1/stops': ({ caller, query }) => this.stops.list(caller, query),
    'GET /v1/stops/{id}': ({ caller, params }) => this.stops.get(caller, params.id),
  };
}
