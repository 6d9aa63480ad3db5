import { Controller } from '@nestjs/common';
import type { Handlers } from '#service';
import { ConsentsService } from '../consents/consents.service.js';
import { PlansService } from './plans.service.js';
import { SubmissionsService } from './submissions.service.js';

@Controller()
export class PlansController {
  constructor(
    private readonly submissions: SubmissionsService,
    private readonly plans: PlansService,
    private readonly consents: ConsentsService,
  ) {}

  readonly routes: Handlers = {
    'POST /v1/plans': async ({ signed, reply }) => {
      const progress = await this.submissions.propose(signed);
      if (progress.status === 'pending') void reply.status(202);
      return progress;
    },
    'GET /v1/plans': ({ caller, query }) => this.plans.list(caller, query),
    'GET /v1/plans/{id}': ({ caller, params }) => this.plans.get(caller, params.id),
    'POST /v1/plans/{id}/approve': ({ caller, params, body }) =>
      this.plans.answer(caller, params.id, 'approved', body),
    'POST /v1/plans/{id}/reject': ({ caller, params, body }) =>
      this.plans.answer(caller, params.id, 'rejected', body),
    'DELETE /v1/plans/{id}': ({ caller, params, query }) =>
      this.consents.withdraw(caller, { id: params.id, kind: 'plan' }, query.reason),
  };
}
