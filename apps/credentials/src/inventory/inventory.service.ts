import { Injectable } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import {
  DAY,
  InvalidInput,
  isPersonal,
  Name,
  type Connector,
  type Page,
  type PageQuery,
  type SharedCredential,
} from '#contracts';
import { Database } from '#database';
import { ErasureRow } from '../secrets/erasure.entity.js';
import type { SecretRow } from '../secrets/secret.entity.js';
import { secretNamesOf, SecretsService } from '../secrets/secrets.service.js';

const isShared = (connector: Connector): boolean =>
  !isPersonal(connector.auth) && secretNamesOf(connector).length > 0;

function entryOf(name: string, active?: SecretRow, erased?: ErasureRow): SharedCredential['secrets'][number] {
  const row = active ?? erased;
  if (!row) return { name, status: 'unset', version: null, setBy: null, setAt: null, ageDays: null };
  const { version, setBy, setAt } = row;
  const ageDays = Math.max(Math.floor((Date.now() - setAt.getTime()) / DAY), 0);
  return { name, status: active ? 'active' : 'revoked', version, setBy, setAt: setAt.toISOString(), ageDays };
}

function readCursor(cursor: string): string {
  const id = Name.safeParse(Buffer.from(cursor, 'base64url').toString()).data;
  if (id === undefined) throw new InvalidInput('cursor: is not one that this list gave out');
  return id;
}

const byName = <Row extends { name: string }>(rows: Row[]) => new Map(rows.map((row) => [row.name, row]));

/** The connectors whose downstream cannot tell users apart by their credential, for review. */
@Injectable()
export class InventoryService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly secrets: SecretsService,
  ) {}

  async list(tenant: string, { limit, cursor }: PageQuery): Promise<Page<SharedCredential>> {
    const after = cursor === undefined ? '' : readCursor(cursor);
    const connectors = this.view
      .of(tenant)
      .catalog.bundle.connectors.filter((connector) => connector.id > after && isShared(connector))
      .sort((a, b) => (a.id < b.id ? -1 : 1));
    const active = byName(await this.secrets.all(tenant));
    const erased = byName(await this.database.manager.findBy(ErasureRow, { tenant }));

    const items = connectors.slice(0, limit).map((connector) => ({
      connector: connector.id,
      destination: connector.baseUrl,
      auth: connector.auth.kind,
      reviewOwner: connector.reviewOwner ?? null,
      identityHeader: connector.identityHeader ?? null,
      secrets: secretNamesOf(connector).map((name) => entryOf(name, active.get(name), erased.get(name))),
    }));
    const last = connectors.length > limit ? items.at(-1) : undefined;
    return { items, next: last ? Buffer.from(last.connector).toString('base64url') : null };
  }
}
