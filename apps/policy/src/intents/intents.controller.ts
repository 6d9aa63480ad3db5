import { Controller } from '@nestjs/common';
import { LIMITS, SECOND } from '#contracts';
import type { Handlers } from '#service';
import { PreviewsService } from '../previews/previews.service.js';
import { isOutcome } from './answers.js';
import { IntentsService } from './intents.service.js';

/** How long the header `Prefer: wait=N` (RFC 7240) asks to wait for the outcome, in milliseconds. */
const waitOf = (prefer = ''): number =>
  Math.min(Number(/\bwait *= *"?(\d+)/i.exec(prefer)?.[1] ?? 0) * SECOND, LIMITS.longestWait);

@Controller()
export class IntentsController {
  constructor(
    private readonly intents: IntentsService,
    private readonly previews: PreviewsService,
  ) {}

  readonly routes: Handlers = {
    'POST /v1/intents': async ({ signed, headers, reply }) => {
      const wait = waitOf(headers.prefer?.toString());
      const answer = await this.intents.submit(signed, wait, () => reply.raw.destroyed);
      if (!isOutcome(answer)) void reply.status(202);
      return answer;
    },
    'POST /v1/previews': ({ signed }) => this.previews.preview(signed),
    'GET /v1/intents': ({ caller, query }) => this.intents.list(caller.tenant, query),
  };
}
