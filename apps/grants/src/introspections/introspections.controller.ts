import { Controller } from '@nestjs/common';
import { ROUTES } from '#api';
import { AuthorityView, receive } from '#authority-log';
import { introspect } from '#domain';
import type { Handlers } from '#service';

@Controller()
export class IntrospectionsController {
  constructor(private readonly view: AuthorityView) {}

  readonly routes: Handlers = {
    'POST /v1/introspections': async ({ signed }) => {
      const { grant } = await receive(signed, ROUTES['POST /v1/introspections'].event, this.view);
      const authorityPosition = this.view.positionOf(grant.tenant);
      return { ...introspect(grant, this.view.of(grant.tenant), Date.now()), authorityPosition };
    },
  };
}
