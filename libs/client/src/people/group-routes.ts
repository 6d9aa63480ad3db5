import type { z } from 'zod';
import { Group, type GroupRequest, type PageQuery } from '#contracts';
import { route, withJson, type Http } from '../transport/http.js';
import type { Listing } from '../transport/listing.js';

/** Recipient groups. */
export class GroupRoutes {
  constructor(private readonly http: Http) {}

  put(address: string, group: z.input<typeof GroupRequest>): Promise<Group> {
    return this.http.call(Group, withJson('PUT', route`/v1/groups/${address}`, group));
  }

  get(address: string): Promise<Group> {
    return this.http.get(Group, route`/v1/groups/${address}`);
  }

  list(paging?: Partial<PageQuery>): Listing<Group> {
    return this.http.list(Group, '/v1/groups', paging);
  }
}
