import { Injectable } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import { Problem, toMilliseconds, type AgentHealth, type HealthReport } from '#contracts';
import { Database } from '#database';
import { Events, found, hasRole, type Person } from '#service';
import { HealthRow } from './health.entity.js';

const healthOf = (agent: string, row: HealthRow | null, now: number): AgentHealth =>
  row && now < row.until.getTime()
    ? { agent, status: row.status, until: row.until.toISOString() }
    : { agent, status: 'unknown' };

@Injectable()
export class HealthService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly events: Events,
  ) {}

  async report(person: Person, agent: string, { status, validFor }: HealthReport): Promise<AgentHealth> {
    this.#authorize(person, agent);
    const { tenant, user: by } = person;
    return this.database.transaction(async (tx) => {
      await tx.lock([`health ${tenant} ${agent}`]);
      const now = await tx.now();
      const before = healthOf(agent, await tx.manager.findOneBy(HealthRow, { tenant, agent }), now);
      const row = { tenant, agent, status, until: new Date(now + toMilliseconds(validFor)) };
      await tx.writeAll(HealthRow, [row], 'replace');
      const after = healthOf(agent, row, now);
      if (before.status !== status)
        tx.emit(
          this.events.change({ tenant, by, kind: 'health', id: agent, action: 'changed', before, after }),
        );
      return after;
    });
  }

  async get(person: Person, agent: string): Promise<AgentHealth> {
    this.#authorize(person, agent);
    const row = await this.database.manager.findOneBy(HealthRow, { tenant: person.tenant, agent });
    return healthOf(agent, row, Date.now());
  }

  /** A workload may not report health, because any user can start a task for any agent, and so sign in its name. */
  #authorize(person: Person, id: string): void {
    const authority = this.view.of(person.tenant);
    const agent = authority.agent(id);
    const isOwner = agent?.owner === person.user;
    if (!isOwner && !hasRole(person, 'operator') && !hasRole(person, 'admin'))
      throw new Problem('forbidden', "This needs the agent's owner, or the role operator or admin.");
    found(agent, 'agent');
  }
}
