import * as c from '#contracts';
import { paged, type RouteTable } from '../route.js';

const READERS = ['policy-admin', 'operator', 'auditor'] as const;

export const DISPATCH = {
  'POST /v1/reconciliations': {
    summary: 'Resolve an unknown outcome',
    who: ['operator'],
    body: c.ReconciliationRequest,
    answers: { 201: c.OutcomeEvent },
  },
  'GET /v1/suspensions': {
    summary: 'List tools that their servers have changed',
    who: READERS,
    ...paged(c.ToolSuspension, c.SuspensionQuery),
  },
  'GET /v1/suspensions/{id}': {
    summary: 'Read a suspension',
    who: READERS,
    params: { id: c.Digest },
    answers: { 200: c.ToolSuspension },
  },
  'POST /v1/suspensions/{id}/lift': {
    summary: 'Lift a suspension',
    who: ['policy-admin'],
    params: { id: c.Digest },
    body: c.LiftRequest,
    answers: { 201: c.ToolSuspension },
  },
} as const satisfies RouteTable;
