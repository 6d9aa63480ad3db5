import { Controller, HttpCode, Post } from '@nestjs/common';
import { Allow, SignedContent, type SignedBytes } from '#service';
import { RestorationsService } from './restorations.service.js';

@Controller('v1/restorations')
export class RestorationsController {
  constructor(private readonly restorations: RestorationsService) {}

  /** The service checks the operator's signature. */
  @Post()
  @HttpCode(200)
  @Allow('anyone')
  restore(@SignedContent() request: SignedBytes) {
    return this.restorations.restore(request);
  }
}
