import { Injectable } from '@nestjs/common';
import { Problem } from '#contracts';
import { invalidToken, type Person, type SignIns } from '#service';
import { AuthorityView } from './authority-view.js';

/**
 * Refuses people whom the authority log has disabled or signed out. Someone who is not registered is let in, or a new
 * tenant could not be set up.
 */
@Injectable()
export class LoggedSignIns implements SignIns {
  constructor(private readonly view: AuthorityView) {}

  async admit({ tenant, user: id, authentication }: Person): Promise<void> {
    await this.view.catchUp([tenant]);
    const authority = this.view.of(tenant);
    const user = authority.user(id);
    if (user?.active === false)
      throw new Problem('forbidden', `The user ${id} is disabled. Another administrator can enable them.`);
    if (user?.owner !== undefined && authority.user(user.owner)?.active === false)
      throw new Problem('forbidden', `The owner of ${id} is disabled.`);
    if (authority.isSignedOut(id, authentication))
      throw invalidToken('This login session is revoked. Sign in again.');
  }
}
