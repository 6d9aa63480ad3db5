import { Controller } from '@nestjs/common';
import type { Handlers } from '#service';
import { SuspensionsService } from './suspensions.service.js';

@Controller()
export class SuspensionsController {
  constructor(private readonly suspensions: SuspensionsService) {}

  readonly routes: Handlers = {
    'GET /v1/suspensions': ({ caller, query }) => this.suspensions.list(caller.tenant, query),
    'GET /v1/suspensions/{id}': ({ caller, params }) => this.suspensions.get(caller.tenant, params.id),
    'POST /v1/suspensions/{id}/lift': ({ caller, params, body }) =>
      this.suspensions.lift(caller, params.id, body),
  };
}
