import { createParamDecorator, Injectable, type CanActivate, type ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Problem } from '#contracts';
import { AccessTokens, bearerOf, hasRole, invalidToken, SignIns } from '#service';
import type { Author } from '../identities/identity.js';
import { TOKEN_PREFIX, TokensService } from './tokens.service.js';

const provisioners = new WeakMap<FastifyRequest, Author>();

/** The `Author` whom the guard let in. */
export const Provisioner = createParamDecorator((_: unknown, context: ExecutionContext) =>
  provisioners.get(context.switchToHttp().getRequest()),
);

/** Lets in a SCIM token, or an access token with the role `provisioner` or `admin`. */
@Injectable()
export class ProvisionerGuard implements CanActivate {
  constructor(
    private readonly tokens: TokensService,
    private readonly accessTokens: AccessTokens,
    private readonly signIns: SignIns,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    provisioners.set(request, await this.#authenticate(bearerOf(request)));
    return true;
  }

  async #authenticate(token: string | undefined): Promise<Author> {
    if (token === undefined)
      throw new Problem('unauthenticated', 'Send a SCIM token as Authorization: Bearer.', {
        'www-authenticate': 'Bearer',
      });
    if (token.startsWith(TOKEN_PREFIX)) {
      const holder = await this.tokens.holderOf(token);
      if (!holder)
        throw invalidToken(
          'The SCIM token is unknown, expired or revoked, or its maker was revoked. Create a new one.',
        );
      return holder;
    }
    const person = await this.accessTokens.read(token);
    if (person instanceof Problem) throw person;
    if (!hasRole(person, 'provisioner') && !hasRole(person, 'admin'))
      throw new Problem('forbidden', 'This needs the role provisioner or admin.');
    await this.signIns.admit(person);
    return { tenant: person.tenant, user: person.user };
  }
}
