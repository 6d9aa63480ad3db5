import { Controller, Delete, Get, Param, Post, Query } from '@nestjs/common';
import { ConsentQuery, ConsentRequest, WithdrawalQuery } from '#contracts';
import { Allow, Caller, Content, issuedId, SaysYes, Unmetered, valid, type Person } from '#service';
import { ConsentsService } from './consents.service.js';

@Controller('v1/consents')
export class ConsentsController {
  constructor(private readonly consents: ConsentsService) {}

  @Post()
  @Allow('person')
  @SaysYes()
  create(@Caller() person: Person, @Content(valid(ConsentRequest)) request: ConsentRequest) {
    return this.consents.create(person, request);
  }

  @Get()
  @Allow('person')
  list(@Caller() person: Person, @Query(valid(ConsentQuery)) query: ConsentQuery) {
    return this.consents.list(person, query);
  }

  @Get(':id')
  @Allow('person')
  get(@Caller() person: Person, @Param('id', issuedId) id: string) {
    return this.consents.get(person, id);
  }

  @Delete(':id')
  @Allow('person')
  @Unmetered()
  withdraw(
    @Caller() person: Person,
    @Param('id', issuedId) id: string,
    @Query(valid(WithdrawalQuery)) { reason }: WithdrawalQuery,
  ) {
    return this.consents.withdraw(person, { id }, reason);
  }
}
