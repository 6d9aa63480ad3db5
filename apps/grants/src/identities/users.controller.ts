import { Controller } from '@nestjs/common';
import type { Handlers } from '#service';
import { IdentitiesService } from './identities.service.js';

@Controller()
export class UsersController {
  constructor(private readonly identities: IdentitiesService) {}

  readonly routes: Handlers = {
    'PUT /v1/users/{id}': ({ caller, params, body }) => this.identities.putUser(caller, params.id, body),
    'GET /v1/users/{id}': ({ caller, params }) => this.identities.get(caller.tenant, 'user', params.id),
    'DELETE /v1/users/{id}/risk': ({ caller, params }) =>
      this.identities.clearRisk(caller, 'user', params.id),
    'GET /v1/users': ({ caller, query }) => this.identities.list(caller.tenant, 'user', query),
  };
}
