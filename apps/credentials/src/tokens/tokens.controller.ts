import { Controller, Get, Query } from '@nestjs/common';
import { TokenQuery, type TokenStanding } from '#contracts';
import { Database } from '#database';
import { Allow, valid } from '#service';
import { IssuanceRow } from '../issuances/issuance.entity.js';

@Controller('v1/credentials/tokens')
export class TokensController {
  constructor(private readonly database: Database) {}

  /** A token's own dates are its signer's word, so only this shows that one under a retired key is Writ's. */
  @Get()
  @Allow('anyone')
  async standing(@Query(valid(TokenQuery)) { txn, digest }: TokenQuery): Promise<TokenStanding> {
    const issuances = await this.database.manager.findBy(IssuanceRow, { intentId: txn });
    return { issued: issuances.some(({ tokens }) => tokens.includes(digest)) };
  }
}
