import { Injectable } from '@nestjs/common';
import { In, Raw } from 'typeorm';
import { ROUTES } from '#api';
import { AuthorityView, receive } from '#authority-log';
import type { DiscoveredAgent, Page } from '#contracts';
import { Database } from '#database';
import { eligibility } from '#domain';
import type { SignedBytes } from '#service';
import { alive } from '../tasks/alive.js';
import { HealthRow } from './health.entity.js';

const Discovery = ROUTES['POST /v1/discoveries'].event;

@Injectable()
export class DiscoveriesService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
  ) {}

  /**
   * The healthy agents that have the wanted capabilities, and that this grant may delegate to. No other agent is
   * revealed.
   */
  async discover(bytes: SignedBytes): Promise<Page<DiscoveredAgent>> {
    const { grant, request } = await receive(bytes, Discovery, this.view);
    const authority = this.view.of(grant.tenant);
    const healthy = await this.database.manager.find(HealthRow, {
      where: {
        tenant: grant.tenant,
        agent: In(authority.agent(grant.actor)?.delegatesTo ?? []),
        status: 'healthy',
        until: Raw((until) => `${until} > now()`),
      },
      order: { agent: 'ASC' },
    });

    const chain = alive(grant, authority, 'access_refused');
    const items = healthy.flatMap(({ agent, until }) => {
      const tools = eligibility(agent, request.data, chain, authority, Date.now());
      const capabilities = authority.agent(agent)?.capabilities ?? [];
      return tools ? [{ agent, capabilities, tools, healthyUntil: until.toISOString() }] : [];
    });
    return { items, next: null };
  }
}
