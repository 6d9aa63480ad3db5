import { Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { ProposalConfirmation, ProposalQuery, ProposalRejection } from '#contracts';
import { Allow, Caller, Content, issuedId, SaysYes, valid, type Person } from '#service';
import { ProposalsService } from './proposals.service.js';

@Controller('v1/bundles/proposals')
export class ProposalsController {
  constructor(private readonly proposals: ProposalsService) {}

  @Get()
  @Allow('policy-admin', 'auditor')
  list(@Caller() { tenant }: Person, @Query(valid(ProposalQuery)) query: ProposalQuery) {
    return this.proposals.list(tenant, query);
  }

  @Get(':id')
  @Allow('policy-admin', 'auditor')
  read(@Caller() { tenant }: Person, @Param('id', issuedId) id: string) {
    return this.proposals.read(tenant, id);
  }

  @Post(':id/confirm')
  @HttpCode(200)
  @Allow('policy-admin')
  @SaysYes()
  confirm(
    @Caller() person: Person,
    @Param('id', issuedId) id: string,
    @Content(valid(ProposalConfirmation)) answer: ProposalConfirmation,
  ) {
    return this.proposals.decide(person, id, 'confirmed', answer);
  }

  @Post(':id/reject')
  @HttpCode(200)
  @Allow('policy-admin')
  reject(
    @Caller() person: Person,
    @Param('id', issuedId) id: string,
    @Content(valid(ProposalRejection)) answer: ProposalRejection,
  ) {
    return this.proposals.decide(person, id, 'rejected', answer);
  }
}
