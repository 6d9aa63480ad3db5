import type {
  BaseQuery,
  Evaluation,
  EvaluationRequest,
  EvaluationsSemantic,
  LiftRequest,
  ProposalConfirmation,
  ProposalQuery,
  ProposalRejection,
  SuspensionQuery,
} from '#contracts';
import type { Http } from '../transport/http.js';
import type { Paging } from '../transport/listing.js';

export const bundles = (http: Http) => ({
  /** Newest first. */
  history: (query?: Paging) => http.list('GET /v1/bundles', { query }),
  version: (version: number) => http.call('GET /v1/bundles/{version}', { version }),
  /** Without `from`, what the version `to` itself changed. */
  differences: (to: number, from?: number) =>
    http.call('GET /v1/bundles/{version}/differences', { version: to, query: { from } }),
  /** Applies an earlier bundle again, as a new version. With `base`, only while that version is active. */
  rollback: (version: number, { base }: BaseQuery = {}) =>
    http.call('POST /v1/bundles/{version}/rollback', { version, query: { base } }),

  /** Newest first. */
  proposals: (query?: Partial<ProposalQuery>) => http.list('GET /v1/bundles/proposals', { query }),
  proposal: (id: string) => http.call('GET /v1/bundles/proposals/{id}', { id }),
  /** The digest is that of the bundle which the caller has read. */
  confirm: (id: string, body: ProposalConfirmation) =>
    http.call('POST /v1/bundles/proposals/{id}/confirm', { id, body }),
  reject: (id: string, body: ProposalRejection = {}) =>
    http.call('POST /v1/bundles/proposals/{id}/reject', { id, body }),
});

export const suspensions = (http: Http) => ({
  list: (query?: Partial<SuspensionQuery>) => http.list('GET /v1/suspensions', { query }),
  get: (id: string) => http.call('GET /v1/suspensions/{id}', { id }),
  lift: (id: string, body: LiftRequest = {}) => http.call('POST /v1/suspensions/{id}/lift', { id, body }),
});

/** Its own `subject`, `action`, `resource` and `context` are the defaults of each evaluation. */
export interface EvaluationBatch extends Partial<EvaluationRequest> {
  evaluations: Partial<EvaluationRequest>[];
  options?: { evaluations_semantic: EvaluationsSemantic };
}

export const authzen = (http: Http) => ({
  evaluate: (body: EvaluationRequest) => http.call('POST /access/v1/evaluation', { body }),
  configuration: () => http.call('GET /.well-known/authzen-configuration'),

  /** The answers are in the order asked. An `evaluations_semantic` that ends early gives fewer. */
  async evaluateAll(body: EvaluationBatch): Promise<Evaluation[]> {
    // The standard would read an empty list as one evaluation of the defaults.
    if (body.evaluations.length === 0) return [];
    const answer = await http.call('POST /access/v1/evaluations', { body });
    return 'evaluations' in answer ? answer.evaluations : [answer];
  },
});
