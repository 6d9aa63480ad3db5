import { Controller } from '@nestjs/common';
import type { Handlers } from '#service';
import { ElevationsService } from './elevations.service.js';

@Controller()
export class ElevationsController {
  constructor(private readonly elevations: ElevationsService) {}

  readonly routes: Handlers = {
    'POST /v1/elevations': ({ caller, body }) => this.elevations.request(caller, body),
    'GET /v1/elevations': ({ caller, query }) => this.elevations.list(caller, query),
    'GET /v1/elevations/{id}': ({ caller, params }) => this.elevations.get(caller, params.id),
    'POST /v1/elevations/{id}/approve': ({ caller, params, body }) =>
      this.elevations.answer(caller, params.id, body, 'approved'),
    'POST /v1/elevations/{id}/reject': ({ caller, params, body }) =>
      this.elevations.answer(caller, params.id, body, 'rejected'),
    'DELETE /v1/elevations/{id}': ({ caller, params }) => this.elevations.end(caller, params.id),
  };
}
