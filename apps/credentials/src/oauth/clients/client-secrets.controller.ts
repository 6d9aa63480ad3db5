import { Controller, Get, Param, Put } from '@nestjs/common';
import { ClientSecretRequest, Name } from '#contracts';
import { Allow, Caller, Content, valid, type Person } from '#service';
import { PrintPublisher } from '../../leaks/print-publisher.js';
import { ClientSecrets } from './client-secrets.js';

@Controller('v1/secrets/:name/oauth')
export class ClientSecretsController {
  constructor(
    private readonly secrets: ClientSecrets,
    private readonly prints: PrintPublisher,
  ) {}

  @Put()
  @Allow('policy-admin')
  async set(
    @Caller() person: Person,
    @Param('name', valid(Name)) name: string,
    @Content(valid(ClientSecretRequest)) request: ClientSecretRequest,
  ) {
    const item = await this.secrets.set(person, name, request);
    await this.prints.publish(person.tenant);
    return item;
  }

  @Get()
  @Allow('policy-admin')
  get(@Caller() { tenant }: Person, @Param('name', valid(Name)) name: string) {
    return this.secrets.get(tenant, name);
  }
}
