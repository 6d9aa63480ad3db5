import { Controller, Get, Param, Post, Put, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import {
  BaseQuery,
  Bundle,
  ComparisonQuery,
  LIMITS,
  PageQuery,
  VersionNumber,
  type Applied,
} from '#contracts';
import { Allow, Caller, Content, valid, type Person } from '#service';
import { BundlesService } from './bundles.service.js';
import { HistoryService } from './history.service.js';

function answer(reply: FastifyReply, applied: Applied): Applied {
  void reply.status(applied.proposal ? 202 : 200);
  return applied;
}

@Controller('v1')
export class BundlesController {
  constructor(
    private readonly bundles: BundlesService,
    private readonly history: HistoryService,
  ) {}

  @Put('bundle')
  @Allow('policy-admin')
  async apply(
    @Caller() person: Person,
    @Content({ limit: LIMITS.bundleBytes }, valid(Bundle)) bundle: Bundle,
    @Query(valid(BaseQuery)) { base }: BaseQuery,
    @Res({ passthrough: true }) reply: FastifyReply,
  ) {
    return answer(reply, await this.bundles.apply(person, bundle, base));
  }

  @Get('bundle')
  @Allow('policy-admin')
  active(@Caller() { tenant }: Person) {
    return this.history.active(tenant);
  }

  @Get('bundles')
  @Allow('policy-admin', 'auditor')
  list(@Caller() { tenant }: Person, @Query(valid(PageQuery)) page: PageQuery) {
    return this.history.list(tenant, page);
  }

  @Get('bundles/:version')
  @Allow('policy-admin', 'auditor')
  version(@Caller() { tenant }: Person, @Param('version', valid(VersionNumber)) version: number) {
    return this.history.version(tenant, version);
  }

  @Get('bundles/:version/differences')
  @Allow('policy-admin', 'auditor')
  compare(
    @Caller() { tenant }: Person,
    @Param('version', valid(VersionNumber)) version: number,
    @Query(valid(ComparisonQuery)) { from }: ComparisonQuery,
  ) {
    return this.history.compare(tenant, version, from);
  }

  @Post('bundles/:version/rollback')
  @Allow('policy-admin')
  async rollback(
    @Caller() person: Person,
    @Param('version', valid(VersionNumber)) version: number,
    @Query(valid(BaseQuery)) { base }: BaseQuery,
    @Res({ passthrough: true }) reply: FastifyReply,
  ) {
    return answer(reply, await this.bundles.rollback(person, version, base));
  }
}
