import type { z } from 'zod';
import type {
  ConsentQuery,
  ConsentRequest,
  InboxQuery,
  PlanQuery,
  VoteRequest,
  VotesRequest,
} from '#contracts';
import { digestBytes } from '#crypto';
import { WritError } from '../transport/errors.js';
import type { Http } from '../transport/http.js';
import type { Paging } from '../transport/listing.js';

export const inbox = (http: Http) => ({
  list: (query?: Partial<InboxQuery>) => http.list('GET /v1/approvals', { query }),
  /** The requests that still need the caller's vote, with similar ones together. */
  groups: (query?: Paging) => http.list('GET /v1/approvals/groups', { query }),
  /** Every vote counts, or none does. */
  approveAll: async (body: VotesRequest) => (await http.call('POST /v1/approvals/approve', { body })).items,
  rejectAll: async (body: VotesRequest) => (await http.call('POST /v1/approvals/reject', { body })).items,
  /** Takes a call back, as its principal or as the owner of the service that is its principal. */
  cancel: (id: string) => http.call('POST /v1/approvals/{id}/cancel', { id }),

  /** The bytes of one of a request's attachments, checked against the digest. */
  async attachment(id: string, digest: string): Promise<Buffer> {
    const query = { encoding: 'base64' } as const;
    const { content } = await http.call('GET /v1/approvals/{id}/attachments/{digest}', { id, digest, query });
    const bytes = Buffer.from(content, 'base64');
    if (digestBytes(bytes) === digest) return bytes;
    throw new WritError({
      status: 200,
      code: 'unexpected_answer',
      detail: 'The content has another digest.',
    });
  },
});

export const consents = (http: Http) => ({
  give: (body: z.input<typeof ConsentRequest>) => http.call('POST /v1/consents', { body }),
  get: (id: string) => http.call('GET /v1/consents/{id}', { id }),
  /** Standing consents and approved plans, newest first. */
  list: (query?: Partial<ConsentQuery>) => http.list('GET /v1/consents', { query }),
  /** In force when this resolves. Shortly after, `revocation(id)` lists the effects that were in flight. */
  withdraw: (id: string, reason?: string) => http.call('DELETE /v1/consents/{id}', { id, query: { reason } }),

  plan: (id: string) => http.call('GET /v1/plans/{id}', { id }),
  plans: (query?: Partial<PlanQuery>) => http.list('GET /v1/plans', { query }),
  /** The fingerprint is that of the plan which the person was shown. */
  approvePlan: (id: string, body: VoteRequest) => http.call('POST /v1/plans/{id}/approve', { id, body }),
  rejectPlan: (id: string, body: VoteRequest) => http.call('POST /v1/plans/{id}/reject', { id, body }),
  withdrawPlan: (id: string, reason?: string) =>
    http.call('DELETE /v1/plans/{id}', { id, query: { reason } }),
});
