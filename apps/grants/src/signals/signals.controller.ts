import { Controller, UseFilters } from '@nestjs/common';
import { InvalidInput, LIMITS } from '#contracts';
import type { Handlers } from '#service';
import { PushFilter } from './push.filter.js';
import { SignalsService } from './signals.service.js';

@UseFilters(new PushFilter())
@Controller()
export class SignalsController {
  constructor(private readonly signals: SignalsService) {}

  readonly routes: Handlers = {
    // The token's signature is the transmitter's only credential.
    'POST /v1/signals/{tenant}': ({ params, signed: { value }, headers }) => {
      if (!/^application\/secevent\+jwt\s*(;|$)/i.test(headers['content-type'] ?? ''))
        throw new InvalidInput('the content type must be application/secevent+jwt');
      if (!value || value.length > LIMITS.requestBytes)
        throw new InvalidInput(`the body must be a token of at most ${LIMITS.requestBytes} bytes`);
      return this.signals.receive(params.tenant, value.toString().trim());
    },
  };
}
