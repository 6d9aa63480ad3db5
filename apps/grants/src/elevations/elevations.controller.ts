import { Controller, Delete, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { ElevationQuery, ElevationRequest, VoteRequest } from '#contracts';
import { Allow, Caller, Content, issuedId, SaysYes, Unmetered, valid, type Person } from '#service';
import { ElevationsService } from './elevations.service.js';

@Controller('v1/elevations')
export class ElevationsController {
  constructor(private readonly elevations: ElevationsService) {}

  @Post()
  @Allow('person')
  request(@Caller() person: Person, @Content(valid(ElevationRequest)) request: ElevationRequest) {
    return this.elevations.request(person, request);
  }

  @Get()
  @Allow('person')
  list(@Caller() person: Person, @Query(valid(ElevationQuery)) query: ElevationQuery) {
    return this.elevations.list(person, query);
  }

  @Get(':id')
  @Allow('person')
  get(@Caller() person: Person, @Param('id', issuedId) id: string) {
    return this.elevations.get(person, id);
  }

  @Post(':id/approve')
  @HttpCode(200)
  @Allow('admin')
  @SaysYes()
  approve(
    @Caller() admin: Person,
    @Param('id', issuedId) id: string,
    @Content(valid(VoteRequest)) vote: VoteRequest,
  ) {
    return this.elevations.answer(admin, id, vote, 'approved');
  }

  @Post(':id/reject')
  @HttpCode(200)
  @Allow('admin')
  reject(
    @Caller() admin: Person,
    @Param('id', issuedId) id: string,
    @Content(valid(VoteRequest)) vote: VoteRequest,
  ) {
    return this.elevations.answer(admin, id, vote, 'rejected');
  }

  @Delete(':id')
  @Allow('person')
  @Unmetered()
  end(@Caller() person: Person, @Param('id', issuedId) id: string) {
    return this.elevations.end(person, id);
  }
}
