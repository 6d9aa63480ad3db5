import { Controller } from '@nestjs/common';
import type { Handlers } from '#service';
import { AlertsService } from './alerts.service.js';

@Controller()
export class AlertsController {
  constructor(private readonly alerts: AlertsService) {}

  readonly routes: Handlers = {
    'GET /v1/audit/alerts': ({ caller, query }) => this.alerts.search(caller.tenant, query),
    'GET /v1/audit/dead-letters': ({ caller, query }) => this.alerts.deadLetters(caller.tenant, query),
  };
}
