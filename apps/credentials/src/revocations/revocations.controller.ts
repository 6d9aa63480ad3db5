import { Controller } from '@nestjs/common';
import type { Handlers } from '#service';
import { RevocationsService } from './revocations.service.js';

@Controller()
export class RevocationsController {
  constructor(private readonly revocations: RevocationsService) {}

  readonly routes: Handlers = {
    'POST /v1/credentials/revocations': ({ caller, body }) => this.revocations.revoke(caller, body),
    'GET /v1/credentials/revocations': ({ caller, query }) => this.revocations.list(caller.tenant, query),
    'GET /v1/credentials/revocations/{id}': ({ caller, params }) =>
      this.revocations.get(caller.tenant, params.id),
  };
}
