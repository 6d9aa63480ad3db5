import { Controller } from '@nestjs/common';
import { Database } from '#database';
import type { Handlers } from '#service';
import { IssuanceRow } from '../issuances/issuance.entity.js';

@Controller()
export class TokensController {
  constructor(private readonly database: Database) {}

  readonly routes: Handlers = {
    // Whoever steals a retired key can backdate a token, so only this record shows that Writ issued it.
    'GET /v1/credentials/tokens': async ({ query: { txn, digest } }) => {
      const issuances = await this.database.manager.findBy(IssuanceRow, { intentId: txn });
      return { issued: issuances.some(({ tokens }) => tokens.includes(digest)) };
    },
  };
}
