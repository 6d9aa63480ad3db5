import { Controller, Get, Param, Put, Query } from '@nestjs/common';
import { Name, PageQuery, SecretRequest } from '#contracts';
import { Allow, Caller, Content, valid, type Person } from '#service';
import { PrintPublisher } from '../leaks/print-publisher.js';
import { SecretsService } from './secrets.service.js';

@Controller('v1/secrets')
export class SecretsController {
  constructor(
    private readonly secrets: SecretsService,
    private readonly prints: PrintPublisher,
  ) {}

  @Put(':name')
  @Allow('policy-admin')
  async set(
    @Caller() person: Person,
    @Param('name', valid(Name)) name: string,
    @Content(valid(SecretRequest)) secret: SecretRequest,
  ) {
    const summary = await this.secrets.set(person, name, secret);
    await this.prints.publish(person.tenant);
    return summary;
  }

  @Get()
  @Allow('policy-admin')
  list(@Caller() { tenant }: Person, @Query(valid(PageQuery)) page: PageQuery) {
    return this.secrets.list(tenant, page);
  }
}
