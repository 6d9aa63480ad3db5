import { Controller, Get, Param, Post, Query } from '@nestjs/common';
import { Digest, LiftRequest, SuspensionQuery } from '#contracts';
import { Allow, Caller, Content, valid, type Person } from '#service';
import { SuspensionsService } from './suspensions.service.js';

@Controller('v1/suspensions')
export class SuspensionsController {
  constructor(private readonly suspensions: SuspensionsService) {}

  @Get()
  @Allow('policy-admin', 'operator', 'auditor')
  list(@Caller() { tenant }: Person, @Query(valid(SuspensionQuery)) query: SuspensionQuery) {
    return this.suspensions.list(tenant, query);
  }

  @Get(':id')
  @Allow('policy-admin', 'operator', 'auditor')
  get(@Caller() { tenant }: Person, @Param('id', valid(Digest)) id: string) {
    return this.suspensions.get(tenant, id);
  }

  @Post(':id/lift')
  @Allow('policy-admin')
  lift(
    @Caller() admin: Person,
    @Param('id', valid(Digest)) id: string,
    @Content(valid(LiftRequest)) request: LiftRequest,
  ) {
    return this.suspensions.lift(admin, id, request);
  }
}
