import { z } from 'zod';
import * as c from '#contracts';
import { json, list, read, signed, write, type Operations, type Who } from '../operation.js';

const WRITERS: Who = ['policy-admin'];
const READERS: Who = ['policy-admin', 'auditor'];
const APPLIED = { 200: json(c.Applied), 202: json(c.Applied) };

export const POLICY: Operations = {
  'POST /v1/intents': {
    ...signed('Send an intent, or ask again what became of it', 'intent', c.IntentData, c.Reply),
    headers: z.object({
      prefer: z.string().optional().describe('wait=N holds the request for up to N seconds'),
    }),
    answers: { 200: json(c.Reply), 202: json(c.Progress) },
  },
  'GET /v1/intents': list(['operator'], 'List intents that are open or unknown', c.IntentItem, c.IntentQuery),
  'POST /v1/previews': signed('Preview an intent', 'preview', c.IntentData, c.Preview),
  'PUT /v1/contents/{digest}': {
    who: 'workload',
    summary: 'Upload an attachment',
    headers: z.object({
      [c.REQUEST_HEADER]: z
        .string()
        .describe('The signed writ.content.v1 event with its digest and size, in base64url'),
    }),
    body: { 'application/octet-stream': null },
    answers: { 200: json(c.Upload) },
  },

  'PUT /v1/bundle': {
    who: WRITERS,
    summary: 'Apply a bundle, or propose it where a second person must confirm',
    query: c.BaseQuery,
    body: { ...json(c.Bundle), 'application/yaml': c.Bundle },
    answers: APPLIED,
  },
  'GET /v1/bundle': read(WRITERS, 'Read the active bundle', c.ActiveBundle),
  'GET /v1/bundles': list(READERS, "List the bundle's versions", c.BundleVersion),
  'GET /v1/bundles/{version}': read(READERS, 'Read a version', c.StoredBundle),
  'GET /v1/bundles/{version}/differences': read(
    READERS,
    'Compare two versions',
    c.Comparison,
    c.ComparisonQuery,
  ),
  'POST /v1/bundles/{version}/rollback': {
    who: WRITERS,
    summary: 'Apply a version again',
    query: c.BaseQuery,
    answers: APPLIED,
  },
  'GET /v1/bundles/proposals': list(READERS, 'List proposals', c.BundleProposal, c.ProposalQuery),
  'GET /v1/bundles/proposals/{id}': read(READERS, 'Read a proposal', c.ProposalDetail),
  'POST /v1/bundles/proposals/{id}/confirm': write(
    WRITERS,
    'Confirm a proposal',
    c.ProposalConfirmation,
    c.BundleProposal,
  ),
  'POST /v1/bundles/proposals/{id}/reject': write(
    WRITERS,
    'Reject a proposal',
    c.ProposalRejection,
    c.BundleProposal,
  ),

  'POST /access/v1/evaluation': write(
    ['enforcer'],
    'Evaluate one request (AuthZEN)',
    c.EvaluationRequest,
    c.Evaluation,
  ),
  'POST /access/v1/evaluations': write(
    ['enforcer'],
    'Evaluate several (AuthZEN)',
    c.EvaluationsRequest,
    z.union([c.Evaluations, c.Evaluation]),
  ),
  'GET /.well-known/authzen-configuration': read('anyone', "Read AuthZEN's metadata", c.AuthzenConfiguration),
};
