import { Controller } from '@nestjs/common';
import type { Handlers } from '#service';
import { CancellationsService } from './cancellations.service.js';

@Controller()
export class CancellationsController {
  constructor(private readonly cancellations: CancellationsService) {}

  readonly routes: Handlers = {
    'POST /v1/cancellations': async ({ signed, reply }) => {
      const cancellation = await this.cancellations.byWorkload(signed);
      if (cancellation.status === 'noted') void reply.status(202);
      return cancellation;
    },
    'POST /v1/approvals/{id}/cancel': ({ caller, params }) => this.cancellations.byPerson(caller, params.id),
  };
}
