import { z } from 'zod';
import * as c from '#contracts';
import { act, create, json, list, read, signed, write, type Operations } from '../operation.js';

const Answered = z.object({ items: z.array(c.ApprovalItem) });

export const APPROVALS: Operations = {
  'GET /v1/approvals': list('person', 'List approval requests', c.ApprovalItem, c.InboxQuery),
  'GET /v1/approvals/groups': list('person', 'List them with similar ones together', c.ApprovalGroup),
  'GET /v1/approvals/{id}': read('person', 'Read a request', c.ApprovalItem),
  'GET /v1/approvals/{id}/attachments/{digest}': {
    who: 'person',
    summary: "Download a request's attachment",
    query: z.object({ encoding: z.literal('base64').optional() }),
    answers: { 200: { 'application/octet-stream': null, ...json(z.object({ content: z.string() })) } },
  },
  'POST /v1/approvals/{id}/approve': write('person', 'Approve a request', c.VoteRequest, c.ApprovalItem),
  'POST /v1/approvals/{id}/reject': write('person', 'Reject a request', c.VoteRequest, c.ApprovalItem),
  'POST /v1/approvals/approve': write('person', 'Approve several, or none', c.VotesRequest, Answered),
  'POST /v1/approvals/reject': write('person', 'Reject several, or none', c.VotesRequest, Answered),
  'POST /v1/approvals/{id}/cancel': act('person', 'Cancel a request, as its principal', c.ApprovalItem),
  'POST /v1/cancellations': signed(
    'Cancel a request, as its workload',
    'cancellation',
    c.CancellationRequest.shape.data,
    c.Cancellation,
    200,
    202,
  ),

  'POST /v1/consents': create(
    'person',
    'Give a standing consent',
    c.ConsentRequest,
    c.reviewed(c.ConsentItem),
  ),
  'GET /v1/consents': list('person', 'List consents', c.ConsentItem, c.ConsentQuery),
  'GET /v1/consents/{id}': read('person', 'Read a consent, with what is spent', c.ConsentItem),
  'DELETE /v1/consents/{id}': act('person', 'Withdraw a consent', c.Revocation, c.WithdrawalQuery),
  'POST /v1/plans': signed('Propose a plan', 'plan', c.PlanData, c.PlanProgress, 200, 202),
  'GET /v1/plans': list('person', 'List plans', c.PlanItem, c.PlanQuery),
  'GET /v1/plans/{id}': read('person', 'Read a plan', c.PlanItem),
  'POST /v1/plans/{id}/approve': write('person', 'Approve a plan', c.VoteRequest, c.PlanItem),
  'POST /v1/plans/{id}/reject': write('person', 'Reject a plan', c.VoteRequest, c.PlanItem),
  'DELETE /v1/plans/{id}': act('person', 'Withdraw a plan', c.Revocation, c.WithdrawalQuery),
};
