import { Controller } from '@nestjs/common';
import type { Handlers } from '#service';
import { IdentitiesService } from './identities.service.js';

@Controller()
export class AgentsController {
  constructor(private readonly identities: IdentitiesService) {}

  readonly routes: Handlers = {
    'PUT /v1/agents/{id}': ({ caller, params, body }) => this.identities.putAgent(caller, params.id, body),
    'GET /v1/agents/{id}': ({ caller, params }) => this.identities.get(caller.tenant, 'agent', params.id),
    'DELETE /v1/agents/{id}/risk': ({ caller, params }) =>
      this.identities.clearRisk(caller, 'agent', params.id),
    'GET /v1/agents': ({ caller, query }) => this.identities.list(caller.tenant, 'agent', query),
  };
}
