import { randomBytes, randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import {
  toMilliseconds,
  toTime,
  type NewScimToken,
  type Page,
  type PageQuery,
  type ScimToken,
  type ScimTokenRequest,
} from '#contracts';
import { digestBytes } from '#crypto';
import { byTime, Database, mapPage, paginate } from '#database';
import { Events, found, invalidToken, type ScimTokens } from '#service';
import { IdentityRow } from '../identities/identity.entity.js';
import type { Author } from '../identities/identity.js';
import { TokenRow } from './token.entity.js';

const TOKEN_PREFIX = 'writ_scim_';

/** The long-lived bearer tokens that identity providers hold. They open the SCIM routes and no other. */
@Injectable()
export class TokensService implements ScimTokens {
  constructor(
    private readonly database: Database,
    private readonly events: Events,
  ) {}

  create({ tenant, user: by }: Author, { name, expiresIn }: ScimTokenRequest): Promise<NewScimToken> {
    const id = randomUUID();
    const token = TOKEN_PREFIX + randomBytes(32).toString('base64url');
    return this.database.transaction(async (tx) => {
      const now = await tx.now();
      const expiresAt = expiresIn === undefined ? undefined : toTime(now + toMilliseconds(expiresIn));
      const body = { id, name, by, createdAt: toTime(now), expiresAt };
      await tx.writeAll(TokenRow, [
        { id, tenant, digest: digestBytes(token), createdAt: new Date(now), body },
      ]);
      tx.emit(this.events.change({ tenant, by, kind: 'scim-token', id, action: 'created', after: body }));
      return { ...body, token };
    });
  }

  revoke({ tenant, user: by }: Author, id: string): Promise<ScimToken> {
    return this.database.transaction(async (tx) => {
      const [row] = await tx.query<Pick<TokenRow, 'body'>>(
        'DELETE FROM grants.scim_tokens WHERE tenant = $1 AND id = $2 RETURNING body',
        [tenant, id],
      );
      const before = found(row, 'token').body;
      tx.emit(this.events.change({ tenant, by, kind: 'scim-token', id, action: 'revoked', before }));
      return before;
    });
  }

  async list(tenant: string, page: PageQuery): Promise<Page<ScimToken>> {
    const query = this.database.manager.createQueryBuilder(TokenRow, 'token').where({ tenant });
    return mapPage(await paginate(query, byTime('createdAt', 'id', 'DESC'), page), ({ body }) => body);
  }

  async holderOf(token: string): Promise<Author | undefined> {
    if (!token.startsWith(TOKEN_PREFIX)) return undefined;
    const holder = await this.#lookUp(token);
    if (holder) return holder;
    throw invalidToken(
      'The SCIM token is unknown, expired or revoked, or its maker was revoked. Create a new one.',
    );
  }

  async #lookUp(token: string): Promise<Author | undefined> {
    const row = await this.database.manager.findOneBy(TokenRow, { digest: digestBytes(token) });
    if (!row || (row.body.expiresAt !== undefined && Date.parse(row.body.expiresAt) <= Date.now()))
      return undefined;
    const { tenant, id, body } = row;
    // The token's maker has seen its secret, so revoking the maker must end the token too.
    const maker = (await this.database.manager.findOneBy(IdentityRow, { tenant, kind: 'user', id: body.by }))
      ?.body;
    const revokedAt = maker && 'revokedAt' in maker ? maker.revokedAt : undefined;
    if (revokedAt !== undefined && Date.parse(body.createdAt) <= Date.parse(revokedAt)) return undefined;
    return { tenant, user: `scim-token:${id}`, maker: body.by };
  }
}
