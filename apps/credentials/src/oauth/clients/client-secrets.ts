import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { LessThan } from 'typeorm';
import { z } from 'zod';
import {
  ClientSecretItem,
  parseOwnJson,
  Problem,
  SecretRequest,
  validate,
  type ClientSecretRequest,
} from '#contracts';
import { digestJson, Secret } from '#crypto';
import { Database } from '#database';
import { isReason } from '#domain';
import { Events, found, Log, type Person } from '#service';
import { ifDamaged, MasterKey } from '../../master-key/master-key.js';
import { checkKey } from '../../secrets/keys.js';
import { assertVersion, SecretsService, type OpenSecret } from '../../secrets/secrets.service.js';
import { AgreementRow } from './agreement.entity.js';

const Agreement = z.object({ proof: z.string(), item: ClientSecretItem });

const contextOf = (tenant: string, name: string): string => digestJson({ tenant, agreement: name });

/**
 * A token is as good as the secret that obtains it. So where tokens may go is agreed together with the secret's
 * value, and holds only for that value: whoever can merely change the bundle cannot send them anywhere new.
 */
@Injectable()
export class ClientSecrets {
  constructor(
    private readonly database: Database,
    private readonly secrets: SecretsService,
    private readonly masterKey: MasterKey,
    private readonly events: Events,
    private readonly log: Log,
  ) {}

  /** The old agreement stands until the new secret does, so a rotation refuses no call. */
  async set(
    person: Person,
    name: string,
    request: ClientSecretRequest,
    base?: number,
  ): Promise<ClientSecretItem> {
    const { tenant, user: by } = person;
    const { value, ...terms } = request;
    const secret = validate(SecretRequest, { value, destination: terms.destination });
    checkKey(value);
    // Here too, so that a change which is refused leaves no agreement behind.
    assertVersion(base, await this.secrets.find(tenant, name));
    const item = { name, ...terms };
    const encrypted = await this.masterKey.encrypt(
      new Secret(JSON.stringify({ proof: digestJson([value, terms.destination]), item })),
      contextOf(tenant, name),
    );
    const agreedAt = await this.database.transaction(async (tx) => {
      const row = { id: randomUUID(), tenant, name, encrypted, agreedAt: new Date(await tx.now()) };
      await tx.writeAll(AgreementRow, [row]);
      tx.emit(this.events.change({ tenant, by, kind: 'oauth_client', id: name, action: 'set', after: item }));
      return row.agreedAt;
    });
    await this.secrets.set(person, name, secret, base);
    await this.database.manager.delete(AgreementRow, { tenant, name, agreedAt: LessThan(agreedAt) });
    return item;
  }

  async get(tenant: string, name: string): Promise<ClientSecretItem> {
    const { destination } = found(await this.secrets.find(tenant, name), 'secret');
    const secret = await this.secrets.open(tenant, name, destination);
    if (isReason(secret)) throw new Problem('not_found', secret.message);
    return this.termsOf(tenant, name, secret);
  }

  /** Without an agreement, nothing goes beyond the secret's own destination. */
  async termsOf(tenant: string, name: string, secret: OpenSecret): Promise<ClientSecretItem> {
    const { destination } = secret;
    const agreed = await this.agreementOf(tenant, name, secret);
    return agreed ?? { name, destination, tokenDestinations: [destination], endpoints: [], isPlain: true };
  }

  /**
   * Undefined unless this value was set as a client secret.
   * @param stored its agreements, latest first, if the caller has read them no earlier than the value
   */
  async agreementOf(
    tenant: string,
    name: string,
    { id, value, destination }: OpenSecret,
    stored?: Pick<AgreementRow, 'encrypted'>[],
  ): Promise<ClientSecretItem | undefined> {
    const rows =
      stored ??
      (await this.database.manager.find(AgreementRow, {
        where: { tenant, name },
        order: { agreedAt: 'DESC' },
      }));
    for (const { encrypted } of rows) {
      const text = await this.masterKey
        .decrypt(encrypted, contextOf(tenant, name))
        .catch(ifDamaged(this.log, 'a stored OAuth value cannot be decrypted', { tenant, secret: name }));
      if (!text) continue;
      const { proof, item } = Agreement.parse(parseOwnJson(text.reveal()));
      if (proof === digestJson([value.reveal(), destination])) return item;
    }
    // A rotation since the value was read has taken its agreement away, and it must not pass for a plain secret.
    if (rows.length > 0 && !(await this.secrets.isCurrent(tenant, name, id)))
      throw new Problem('unavailable', `The secret ${name} has just been replaced. Try again.`);
    return undefined;
  }
}
