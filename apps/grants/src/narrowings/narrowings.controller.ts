import { Controller } from '@nestjs/common';
import type { Handlers } from '#service';
import { NarrowingsService } from './narrowings.service.js';

@Controller()
export class NarrowingsController {
  constructor(private readonly narrowings: NarrowingsService) {}

  readonly routes: Handlers = {
    'POST /v1/narrowings': ({ signed }) => this.narrowings.narrow(signed),
  };
}
