import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import {
  MINUTE,
  Problem,
  reason,
  toTime,
  type Connector,
  type NameQuery,
  type Page,
  type Reason,
  type SecretItem,
  type SecretRequest,
} from '#contracts';
import { digestJson, Secret } from '#crypto';
import { byText, containing, Database, mapPage, paginate, type Transaction } from '#database';
import { isWithin } from '#domain';
import { Events, Log, type Person } from '#service';
import { ifDamaged, MasterKey } from '../master-key/master-key.js';
import { ErasureRow, type Disconnection } from './erasure.entity.js';
import { checkKey } from './keys.js';
import { SecretRow } from './secret.entity.js';

export interface OpenSecret {
  id: string;
  value: Secret<string>;
  destination: string;
}

export type StoredSecret = Pick<SecretRow, 'tenant' | 'name' | 'version' | 'destination' | 'encrypted'>;

const summaryOf = ({ name, destination, version, setBy, setAt }: SecretRow): SecretItem => ({
  name,
  destination,
  version,
  setBy,
  setAt: setAt.toISOString(),
});

/** A secret is encrypted with this context, so it cannot be moved to another tenant or destination by editing its row. */
const contextOf = ({
  tenant,
  name,
  destination,
}: Pick<SecretRow, 'tenant' | 'name' | 'destination'>): string => digestJson({ tenant, name, destination });

/** The id of one value of a secret, in issuances and revocations. */
const idOf = ({ name, version }: Pick<SecretRow, 'name' | 'version'>): string => `secret/${name}/${version}`;

/** The stored secrets that a connector uses. */
export const secretNamesOf = ({ auth, tls }: Connector): string[] =>
  [...new Set(['secret' in auth ? auth.secret : undefined, tls?.certificate])].filter(
    (name) => name !== undefined,
  );

/** Refuses a change that was made from an earlier reading. */
export function assertVersion(base: number | undefined, current: SecretRow | null): void {
  if (base === undefined || base === (current?.version ?? 0)) return;
  const what = current ? `${current.setBy} has set version ${current.version}` : 'It has been erased';
  throw new Problem('stale_base', `${what}. Nothing was changed. Read it again.`);
}

/** How long a replaced value may still be in an issuance or a call. */
const REPLACED_VALUE_LIFE = 10 * MINUTE;

@Injectable()
export class SecretsService {
  constructor(
    private readonly database: Database,
    private readonly events: Events,
    private readonly masterKey: MasterKey,
    private readonly log: Log,
  ) {}

  /** The destination changes only together with the value, so nobody can redirect a secret that they do not know. */
  async set(
    { tenant, user }: Person,
    name: string,
    { value, destination }: SecretRequest,
    base?: number,
  ): Promise<SecretItem> {
    checkKey(value);
    const encrypted = await this.masterKey.encrypt(
      new Secret(value),
      contextOf({ tenant, name, destination }),
    );
    return this.database.transaction(async (tx) => {
      await tx.lock([`secrets ${tenant}`]);
      const earlier = await tx.manager.findOneBy(SecretRow, { tenant, name });
      assertVersion(base, earlier);
      const last = earlier ?? (await tx.manager.findOneBy(ErasureRow, { tenant, name }));
      const [version, now] = [(last?.version ?? 0) + 1, await tx.now()];
      const isRecent = earlier && now - earlier.setAt.getTime() < REPLACED_VALUE_LIFE;
      const liveFrom = isRecent ? earlier.liveFrom : (earlier?.version ?? version);
      const row = {
        tenant,
        name,
        version,
        liveFrom,
        destination,
        encrypted,
        setBy: user,
        setAt: new Date(now),
      };
      await tx.writeAll(SecretRow, [row], 'replace');
      const [before, after] = [earlier && summaryOf(earlier), summaryOf(row)];
      tx.emit(
        this.events.change({ tenant, by: user, kind: 'secret', id: name, action: 'set', before, after }),
      );
      return after;
    });
  }

  /** Returns the erasure of each, even of one erased earlier. The caller appends their revocations. */
  async erase(
    tx: Transaction,
    tenant: string,
    names: string[] | 'all',
    { by, reason }: Pick<Disconnection, 'by' | 'reason'>,
  ): Promise<ErasureRow[]> {
    const isMeant = ({ name }: { name: string }): boolean => names === 'all' || names.includes(name);
    await tx.lock([`secrets ${tenant}`]);
    const at = toTime(await tx.now());
    for (const row of (await tx.manager.findBy(SecretRow, { tenant })).filter(isMeant)) {
      const { name, version, liveFrom, setBy, setAt } = row;
      const revocations = Array.from({ length: version - liveFrom + 1 }, (_, older): Disconnection => {
        const target = idOf({ name, version: version - older });
        return { id: randomUUID(), kind: 'credential', target, reason, by, at, lifted: false };
      });
      await tx.manager.delete(SecretRow, { tenant, name });
      await tx.writeAll(ErasureRow, [{ tenant, name, version, setBy, setAt, revocations }], 'replace');
      tx.emit(
        this.events.change({
          tenant,
          by,
          kind: 'secret',
          id: name,
          action: 'revoked',
          before: summaryOf(row),
        }),
      );
    }
    return (await tx.manager.findBy(ErasureRow, { tenant })).filter(isMeant);
  }

  all(tenant: string): Promise<SecretRow[]> {
    return this.database.manager.findBy(SecretRow, { tenant });
  }

  async list(tenant: string, { search, ...page }: NameQuery): Promise<Page<SecretItem>> {
    const query = this.database.manager.createQueryBuilder(SecretRow, 'secret').where({ tenant });
    return mapPage(await paginate(containing(query, 'name', search), byText('name'), page), summaryOf);
  }

  /** A secret's value and the id that it is revoked by, if it may be sent to this URL. */
  async open(tenant: string, name: string, url: string): Promise<OpenSecret | Reason> {
    return this.openStored(await this.find(tenant, name), name, url);
  }

  /** The same, for a caller that has just looked the secret up. */
  async openStored(
    row: StoredSecret | null | undefined,
    name: string,
    url: string,
  ): Promise<OpenSecret | Reason> {
    if (!row)
      return reason('credential_unavailable', `The secret ${name} is not set. Ask a policy administrator.`);
    if (!isWithin(row.destination, url)) {
      return reason(
        'destination_refused',
        `The secret ${name} is bound to another destination. Ask a policy administrator.`,
      );
    }
    const value = await this.read(row);
    if (value) return { id: idOf(row), value, destination: row.destination };
    return reason(
      'credential_unavailable',
      `The secret ${name} cannot be decrypted. Ask a policy administrator to set it again.`,
    );
  }

  /** Undefined if it can never be decrypted. It rejects while the master key is out of reach. */
  read(row: StoredSecret): Promise<Secret<string> | undefined> {
    return this.masterKey
      .decrypt(row.encrypted, contextOf(row))
      .catch(ifDamaged(this.log, 'a secret cannot be decrypted', { tenant: row.tenant, secret: row.name }));
  }

  /** Whether the value that `open` gave this id is still the secret's. */
  async isCurrent(tenant: string, name: string, id: string): Promise<boolean> {
    const row = await this.find(tenant, name);
    return row !== null && idOf(row) === id;
  }

  find(tenant: string, name: string): Promise<SecretRow | null> {
    return this.database.manager.findOneBy(SecretRow, { tenant, name });
  }
}
