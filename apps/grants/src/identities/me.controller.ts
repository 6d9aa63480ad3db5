import { Controller } from '@nestjs/common';
import type { Handlers } from '#service';

@Controller()
export class MeController {
  readonly routes: Handlers = {
    'GET /v1/me': ({ caller: { tenant, user, roles } }) => ({ tenant, user, roles }),
  };
}
