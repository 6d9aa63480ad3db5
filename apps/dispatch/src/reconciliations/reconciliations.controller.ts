import { Controller } from '@nestjs/common';
import type { Handlers } from '#service';
import { ReconciliationsService } from './reconciliations.service.js';

@Controller()
export class ReconciliationsController {
  constructor(private readonly reconciliations: ReconciliationsService) {}

  readonly routes: Handlers = {
    'POST /v1/reconciliations': ({ caller, body }) => this.reconciliations.reconcile(caller, body),
  };
}
