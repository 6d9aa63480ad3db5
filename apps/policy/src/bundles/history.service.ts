import { Injectable } from '@nestjs/common';
import type { EntityTarget } from 'typeorm';
import { z } from 'zod';
import type { Bundle, BundleVersion, Comparison, Page, PageQuery } from '#contracts';
import { Database, mapPage, paginate, type Order } from '#database';
import { found } from '#service';
import { activeOf } from './activations.js';
import { BundleRow } from './bundle.entity.js';
import { differencesOf, EMPTY_BUNDLE } from './differences.js';

const NEWEST_FIRST: Order<BundleRow> = {
  by: ['version'],
  direction: 'DESC',
  cursor: z.tuple([z.int32().transform(String)]),
};

const show = (row: BundleRow): BundleVersion => ({
  version: row.version,
  digest: row.digest,
  appliedBy: row.appliedBy,
  appliedAt: row.appliedAt.toISOString(),
  confirmedBy: row.confirmedBy ?? undefined,
  restores: row.restores ?? undefined,
});

/** The query for a list of versions or proposals. It leaves out each one's bundle, which can be large. */
export function withoutBundle<Row extends { body: Bundle }>(
  { manager }: Database,
  entity: EntityTarget<Row>,
) {
  const columns = manager.dataSource
    .getMetadata(entity)
    .columns.map(({ propertyName }) => `entry.${propertyName}`);
  return manager.createQueryBuilder(entity, 'entry').select(columns.filter((name) => name !== 'entry.body'));
}

@Injectable()
export class HistoryService {
  constructor(private readonly database: Database) {}

  async active(tenant: string): Promise<{ version: number; bundle: Bundle }> {
    const { version, body } = found(await activeOf(this.database.manager, tenant), 'bundle yet');
    return { version, bundle: body };
  }

  async list(tenant: string, page: PageQuery): Promise<Page<BundleVersion>> {
    const query = withoutBundle(this.database, BundleRow).where({ tenant });
    return mapPage(await paginate(query, NEWEST_FIRST, page), show);
  }

  async version(tenant: string, version: number): Promise<BundleVersion & { bundle: Bundle }> {
    const row = found(await this.database.manager.findOneBy(BundleRow, { tenant, version }), 'version');
    return { ...show(row), bundle: row.body };
  }

  async compare(tenant: string, to: number, from = to - 1): Promise<Comparison> {
    const { bundle: after } = await this.version(tenant, to);
    const before = from === 0 ? EMPTY_BUNDLE : (await this.version(tenant, from)).bundle;
    return { from, to, differences: await differencesOf(before, after) };
  }
}
