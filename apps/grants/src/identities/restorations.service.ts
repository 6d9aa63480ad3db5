import { Inject, Injectable } from '@nestjs/common';
import { ROUTES } from '#api';
import { decodeText, InvalidInput, orInvalid, parseJson, Problem, validate, type User } from '#contracts';
import { importPublicKey, publicPart, readSignature } from '#crypto';
import { staleness } from '#domain';
import { ENVIRONMENT, Events, found, type ServiceEnvironment, type SignedBytes } from '#service';
import { assertMayEnable, outlastRevocation, replaced } from './identity.js';
import { IdentityStore } from './identity.store.js';

const Restoration = ROUTES['POST /v1/restorations'].event;

/**
 * The way back in for a tenant with no administrator left. Whoever holds this service's signing key could write
 * any user into the authority log, so the key gains no power here, and its use is recorded.
 */
@Injectable()
export class RestorationsService {
  constructor(
    @Inject(ENVIRONMENT) private readonly environment: ServiceEnvironment,
    private readonly identities: IdentityStore,
    private readonly events: Events,
  ) {}

  async restore({ value, signature: jws }: SignedBytes): Promise<User> {
    // Only the key in use counts: an earlier one may have been replaced because it leaked.
    const key = this.environment.WRIT_SIGNING_KEY_FILE.read();
    const signature = orInvalid(() => readSignature(jws));
    if (
      !value ||
      signature instanceof InvalidInput ||
      !signature.isValid(value, importPublicKey(publicPart(key)))
    )
      throw new Problem('unauthenticated', "This must be signed with the grants service's current key.");
    const { id: requestId, time, data } = validate(Restoration, parseJson(decodeText(value)));
    const stale = staleness(time, Date.now());
    if (stale) throw new InvalidInput(`time: ${stale.message}`);

    const { tenant, user: id, reason } = data;
    const by = `operator:${key.kid}`;
    const user = await this.identities.withUsersLocked(tenant, async (tx) => {
      const fresh = await tx.query(
        'INSERT INTO grants.restorations VALUES ($1) ON CONFLICT DO NOTHING RETURNING 1',
        [requestId],
      );
      if (fresh.length === 0)
        throw new Problem('request_id_conflict', 'This request has been used. Sign a new one.');
      const [restored] = await this.identities.change(tx, { tenant, user: by }, 'user', [id], (before) => {
        const identity = found(before, 'user');
        assertMayEnable(identity);
        return replaced(before, { ...identity.body, active: true, risk: undefined });
      });
      tx.emit(this.events.change({ tenant, by, kind: 'user', id, action: 'restored', after: { reason } }));
      return found(restored, 'user').body;
    });
    await outlastRevocation(user);
    return user;
  }
}
