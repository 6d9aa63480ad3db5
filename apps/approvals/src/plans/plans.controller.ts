import { Controller, Delete, Get, HttpCode, Param, Post, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { PlanQuery, VoteRequest, WithdrawalQuery } from '#contracts';
import {
  Allow,
  Caller,
  Content,
  issuedId,
  SaysYes,
  SignedContent,
  Unmetered,
  valid,
  type Person,
  type SignedBytes,
} from '#service';
import { ConsentsService } from '../consents/consents.service.js';
import { PlansService } from './plans.service.js';
import { ProposalsService } from './proposals.service.js';

@Controller('v1/plans')
export class PlansController {
  constructor(
    private readonly proposals: ProposalsService,
    private readonly plans: PlansService,
    private readonly consents: ConsentsService,
  ) {}

  @Post()
  @Allow('workload')
  async propose(@SignedContent() bytes: SignedBytes, @Res() reply: FastifyReply) {
    const progress = await this.proposals.propose(bytes);
    await reply.status(progress.status === 'pending' ? 202 : 200).send(progress);
  }

  @Get()
  @Allow('person')
  list(@Caller() person: Person, @Query(valid(PlanQuery)) query: PlanQuery) {
    return this.plans.list(person, query);
  }

  @Get(':id')
  @Allow('person')
  get(@Caller() person: Person, @Param('id', issuedId) id: string) {
    return this.plans.get(person, id);
  }

  @Post(':id/approve')
  @HttpCode(200)
  @Allow('person')
  @SaysYes()
  approve(
    @Caller() person: Person,
    @Param('id', issuedId) id: string,
    @Content(valid(VoteRequest)) vote: VoteRequest,
  ) {
    return this.plans.answer(person, id, 'approved', vote);
  }

  @Post(':id/reject')
  @HttpCode(200)
  @Allow('person')
  reject(
    @Caller() person: Person,
    @Param('id', issuedId) id: string,
    @Content(valid(VoteRequest)) vote: VoteRequest,
  ) {
    return this.plans.answer(person, id, 'rejected', vote);
  }

  @Delete(':id')
  @Allow('person')
  @Unmetered()
  withdraw(
    @Caller() person: Person,
    @Param('id', issuedId) id: string,
    @Query(valid(WithdrawalQuery)) { reason }: WithdrawalQuery,
  ) {
    return this.consents.withdraw(person, { id, kind: 'plan' }, reason);
  }
}
