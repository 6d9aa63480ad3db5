import { Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { ExtensionQuery, VoteRequest } from '#contracts';
import {
  Allow,
  Caller,
  Content,
  issuedId,
  SaysYes,
  SignedContent,
  valid,
  type Person,
  type SignedBytes,
} from '#service';
import { ExtensionsService } from './extensions.service.js';

@Controller('v1/extensions')
export class ExtensionsController {
  constructor(private readonly extensions: ExtensionsService) {}

  @Post()
  @Allow('workload')
  ask(@SignedContent() request: SignedBytes) {
    return this.extensions.ask(request);
  }

  @Get()
  @Allow('person')
  list(@Caller() person: Person, @Query(valid(ExtensionQuery)) query: ExtensionQuery) {
    return this.extensions.list(person, query);
  }

  @Get(':id')
  @Allow('person')
  get(@Caller() person: Person, @Param('id', issuedId) id: string) {
    return this.extensions.get(person, id);
  }

  @Post(':id/confirm')
  @HttpCode(200)
  @Allow('person')
  @SaysYes()
  confirm(
    @Caller() person: Person,
    @Param('id', issuedId) id: string,
    @Content(valid(VoteRequest)) vote: VoteRequest,
  ) {
    return this.extensions.answer(person, id, vote, 'confirmed');
  }

  @Post(':id/reject')
  @HttpCode(200)
  @Allow('person')
  reject(
    @Caller() person: Person,
    @Param('id', issuedId) id: string,
    @Content(valid(VoteRequest)) vote: VoteRequest,
  ) {
    return this.extensions.answer(person, id, vote, 'rejected');
  }
}
