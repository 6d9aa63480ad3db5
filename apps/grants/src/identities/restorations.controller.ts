import { Controller } from '@nestjs/common';
import type { Handlers } from '#service';
import { RestorationsService } from './restorations.service.js';

@Controller()
export class RestorationsController {
  constructor(private readonly restorations: RestorationsService) {}

  readonly routes: Handlers = {
    'POST /v1/restorations': ({ signed }) => this.restorations.restore(signed),
  };
}
