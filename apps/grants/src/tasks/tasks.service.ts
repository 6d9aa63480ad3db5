import { Injectable } from '@nestjs/common';
import { IsNull, Not } from 'typeorm';
import { AuthorityView } from '#authority-log';
import type { Grant, GrantItem, Page, PageQuery, Reviewed, ScheduleRequest, TaskRequest } from '#contracts';
import { byTime, Database, mapPage, paginate } from '#database';
import { assertMatchable, unmatchedIn } from '#domain';
import { found, type Person } from '#service';
import { grantItemOf, GrantRow } from './grant.entity.js';
import { GrantStore } from './grant.store.js';
import { rootGrant } from './new-grant.js';
import { visibleTo } from './visibility.js';

@Injectable()
export class TasksService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly grants: GrantStore,
  ) {}

  async start(person: Person, request: TaskRequest | ScheduleRequest): Promise<Reviewed<Grant>> {
    const authority = this.view.of(person.tenant);
    assertMatchable(request, authority.catalog);
    const grant = rootGrant(person, request, authority, Date.now());
    const kind = grant.schedule ? 'schedule' : 'task';
    const added = await this.database.transaction((tx) => this.grants.add(tx, kind, grant, person.user));
    return { ...added, unmatched: unmatchedIn(request, authority) };
  }

  /** Each task's own grant, newest first. A run of a schedule is a task too. */
  async list(person: Person, page: PageQuery): Promise<Page<GrantItem>> {
    const query = this.database.manager
      .createQueryBuilder(GrantRow, 'task')
      .where({ ...visibleTo(person, this.view), parent: IsNull(), kind: Not('schedule') });
    return mapPage(await paginate(query, byTime('createdAt', 'id', 'DESC'), page), (row) =>
      grantItemOf(row, this.view.of(person.tenant)),
    );
  }

  /** The task's own grant and all its delegations, oldest first. */
  async tree(person: Person, task: string): Promise<{ grants: GrantItem[] }> {
    const rows = await this.database.manager.find(GrantRow, {
      where: { ...visibleTo(person, this.view), task },
      order: { createdAt: 'ASC' },
    });
    found(rows[0], 'task');
    return { grants: rows.map((row) => grantItemOf(row, this.view.of(person.tenant))) };
  }
}
