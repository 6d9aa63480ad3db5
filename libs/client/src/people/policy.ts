import type {
  BaseQuery,
  Evaluation,
  EvaluationRequest,
  EvaluationsSemantic,
  LiftRequest,
  ProposalRejection,
} from '#contracts';
import type { Http } from '../transport/http.js';
import { listMethod, method } from '../transport/shorthands.js';

export const bundles = (http: Http) => ({
  /** Newest first. */
  history: listMethod(http, 'GET /v1/bundles'),
  version: (version: number) => http.call('GET /v1/bundles/{version}', { version }),
  /** Without `from`, what the version `to` itself changed. */
  differences: (to: number, from?: number) =>
    http.call('GET /v1/bundles/{version}/differences', { version: to, query: { from } }),
  /** Applies an earlier bundle again, as a new version. With `base`, only while that version is active. */
  rollback: (version: number, { base }: BaseQuery = {}) =>
    http.call('POST /v1/bundles/{version}/rollback', { version, query: { base } }),

  /** Newest first. */
  proposals: listMethod(http, 'GET /v1/bundles/proposals'),
  proposal: method(http, 'GET /v1/bundles/proposals/{id}'),
  /** The digest is that of the bundle which the caller has read. */
  confirm: method(http, 'POST /v1/bundles/proposals/{id}/confirm'),
  reject: (id: string, body: ProposalRejection = {}) =>
    http.call('POST /v1/bundles/proposals/{id}/reject', { id, body }),
});

export const suspensions = (http: Http) => ({
  list: listMethod(http, 'GET /v1/suspensions'),
  get: method(http, 'GET /v1/suspensions/{id}'),
  lift: (id: string, body: LiftRequest = {}) => http.call('POST /v1/suspensions/{id}/lift', { id, body }),
});

/** Its own `subject`, `action`, `resource` and `context` are the defaults of each evaluation. */
export interface EvaluationBatch extends Partial<EvaluationRequest> {
  evaluations: Partial<EvaluationRequest>[];
  options?: { evaluations_semantic: EvaluationsSemantic };
}

export const authzen = (http: Http) => ({
  evaluate: method(http, 'POST /access/v1/evaluation'),
  configuration: method(http, 'GET /.well-known/authzen-configuration'),

  /** The answers are in the order asked. An `evaluations_semantic` that ends early gives fewer. */
  async evaluateAll(body: EvaluationBatch): Promise<Evaluation[]> {
    // The standard would read an empty list as one evaluation of the defaults.
    if (body.evaluations.length === 0) return [];
    const answer = await http.call('POST /access/v1/evaluations', { body });
    return 'evaluations' in answer ? answer.evaluations : [answer];
  },
});
