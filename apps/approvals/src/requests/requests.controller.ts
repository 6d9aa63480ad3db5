import { Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { InboxQuery, PageQuery, VoteRequest, VotesRequest } from '#contracts';
import { Allow, Caller, Content, issuedId, SaysYes, valid, type Person } from '#service';
import { InboxService } from './inbox.service.js';
import { VotesService } from './votes.service.js';

const single = (id: string, { fingerprint, comment }: VoteRequest): VotesRequest => ({
  requests: [{ id, fingerprint }],
  comment,
});

@Controller('v1/approvals')
export class RequestsController {
  constructor(
    private readonly inbox: InboxService,
    private readonly votes: VotesService,
  ) {}

  @Get()
  @Allow('person')
  list(@Caller() person: Person, @Query(valid(InboxQuery)) query: InboxQuery) {
    return this.inbox.list(person, query);
  }

  @Get('groups')
  @Allow('person')
  groups(@Caller() person: Person, @Query(valid(PageQuery)) page: PageQuery) {
    return this.inbox.groups(person, page);
  }

  @Post('approve')
  @HttpCode(200)
  @Allow('person')
  @SaysYes()
  async approveAll(@Caller() person: Person, @Content(valid(VotesRequest)) votes: VotesRequest) {
    return { items: await this.votes.approve(person, votes), next: null };
  }

  @Post('reject')
  @HttpCode(200)
  @Allow('person')
  async rejectAll(@Caller() person: Person, @Content(valid(VotesRequest)) votes: VotesRequest) {
    return { items: await this.votes.reject(person, votes), next: null };
  }

  @Get(':id')
  @Allow('person')
  get(@Caller() person: Person, @Param('id', issuedId) id: string) {
    return this.inbox.get(person, id);
  }

  @Post(':id/approve')
  @HttpCode(200)
  @Allow('person')
  @SaysYes()
  async approve(
    @Caller() person: Person,
    @Param('id', issuedId) id: string,
    @Content(valid(VoteRequest)) vote: VoteRequest,
  ) {
    return (await this.votes.approve(person, single(id, vote)))[0];
  }

  @Post(':id/reject')
  @HttpCode(200)
  @Allow('person')
  async reject(
    @Caller() person: Person,
    @Param('id', issuedId) id: string,
    @Content(valid(VoteRequest)) vote: VoteRequest,
  ) {
    return (await this.votes.reject(person, single(id, vote)))[0];
  }
}
