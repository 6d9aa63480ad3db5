import { Injectable } from '@nestjs/common';
import { Brackets, type FindOptionsWhere } from 'typeorm';
import { AuthorityView } from '#authority-log';
import type { GrantItem, Page, PageQuery } from '#contracts';
import { byTime, Database, mapPage, paginate } from '#database';
import { found, type Person } from '#service';
import { grantItemOf, GrantRow } from '../tasks/grant.entity.js';
import { visibleTo } from '../tasks/visibility.js';

type Where = FindOptionsWhere<GrantRow>[];

@Injectable()
export class SchedulesService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
  ) {}

  list(person: Person, page: PageQuery): Promise<Page<GrantItem>> {
    return this.#page(this.#visibleTo(person), page);
  }

  async get(person: Person, id: string): Promise<GrantItem> {
    const where = this.#visibleTo(person).map((each) => ({ ...each, id }));
    const row = found(await this.database.manager.findOneBy(GrantRow, where), 'schedule');
    return grantItemOf(row, this.view.of(person.tenant));
  }

  async runs(person: Person, id: string, page: PageQuery): Promise<Page<GrantItem>> {
    return this.#page([{ schedule: (await this.get(person, id)).id }], page);
  }

  /** An agent's owner also sees the schedules that they were told have lost their creator. */
  #visibleTo(person: Person): Where {
    const own = visibleTo(person, this.view);
    return [
      { ...own, kind: 'schedule' },
      { tenant: person.tenant, told: person.user, kind: 'schedule' },
    ];
  }

  async #page(where: Where, page: PageQuery): Promise<Page<GrantItem>> {
    const query = this.database.manager
      .createQueryBuilder(GrantRow, 'entry')
      .where(new Brackets((either) => either.where(where)));
    return mapPage(await paginate(query, byTime('createdAt', 'id', 'DESC'), page), (row) =>
      grantItemOf(row, this.view.of(row.tenant)),
    );
  }
}
