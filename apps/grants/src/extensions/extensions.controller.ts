import { Controller } from '@nestjs/common';
import type { Handlers } from '#service';
import { ExtensionsService } from './extensions.service.js';

@Controller()
export class ExtensionsController {
  constructor(private readonly extensions: ExtensionsService) {}

  readonly routes: Handlers = {
    'POST /v1/extensions': ({ signed }) => this.extensions.ask(signed),
    'GET /v1/extensions': ({ caller, query }) => this.extensions.list(caller, query),
    'GET /v1/extensions/{id}': ({ caller, params }) => this.extensions.get(caller, params.id),
    'POST /v1/extensions/{id}/confirm': ({ caller, params, body }) =>
      this.extensions.answer(caller, params.id, body, 'confirmed'),
    'POST /v1/extensions/{id}/reject': ({ caller, params, body }) =>
      this.extensions.answer(caller, params.id, body, 'rejected'),
  };
}
