import { z } from 'zod';
import {
  ApprovalGroup,
  ApprovalItem,
  pageOf,
  type InboxQuery,
  type PageQuery,
  type VotesRequest,
} from '#contracts';
import { digestBytes } from '#crypto';
import { WritError } from '../transport/errors.js';
import { route, withJson, type Http } from '../transport/http.js';
import type { Listing } from '../transport/listing.js';

const Answered = pageOf(ApprovalItem).transform(({ items }) => items);
const Download = z.object({ content: z.string() });

/** Approval requests in groups, their attachments, and the principal's side of them. */
export class InboxRoutes {
  constructor(private readonly http: Http) {}

  list(query?: Partial<InboxQuery>): Listing<ApprovalItem> {
    return this.http.list(ApprovalItem, '/v1/approvals', query);
  }

  /** The requests that still need the caller's vote, with similar ones together. */
  groups(paging?: Partial<PageQuery>): Listing<ApprovalGroup> {
    return this.http.list(ApprovalGroup, '/v1/approvals/groups', paging);
  }

  /** Every vote counts, or none does. */
  approveAll(votes: VotesRequest): Promise<ApprovalItem[]> {
    return this.http.call(Answered, withJson('POST', '/v1/approvals/approve', votes));
  }

  rejectAll(votes: VotesRequest): Promise<ApprovalItem[]> {
    return this.http.call(Answered, withJson('POST', '/v1/approvals/reject', votes));
  }

  /** For the principal, or a service's owner. */
  cancel(id: string): Promise<ApprovalItem> {
    return this.http.call(ApprovalItem, { method: 'POST', path: route`/v1/approvals/${id}/cancel` });
  }

  /** The bytes of one of a request's attachments, checked against the digest. */
  async attachment(id: string, digest: string): Promise<Buffer> {
    const path = route`/v1/approvals/${id}/attachments/${digest}`;
    const bytes = Buffer.from(
      (await this.http.get(Download, path, { encoding: 'base64' })).content,
      'base64',
    );
    if (digestBytes(bytes) === digest) return bytes;
    throw new WritError({
      status: 200,
      code: 'unexpected_answer',
      detail: 'The content has another digest.',
    });
  }
}
