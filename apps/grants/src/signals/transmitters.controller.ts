import { Controller } from '@nestjs/common';
import type { Handlers } from '#service';
import { TransmittersService } from './transmitters.service.js';

@Controller()
export class TransmittersController {
  constructor(private readonly transmitters: TransmittersService) {}

  readonly routes: Handlers = {
    'PUT /v1/signals/transmitters/{id}': ({ caller, params, body }) =>
      this.transmitters.put(caller, params.id, body),
    'GET /v1/signals/transmitters/{id}': ({ caller, params }) =>
      this.transmitters.get(caller.tenant, params.id),
    'GET /v1/signals/transmitters': ({ caller, query }) => this.transmitters.list(caller.tenant, query),
    'DELETE /v1/signals/transmitters/{id}': ({ caller, params }) =>
      this.transmitters.delete(caller, params.id),
  };
}
