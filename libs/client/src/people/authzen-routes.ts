import {
  AuthzenConfiguration,
  Evaluation,
  Evaluations,
  type EvaluationRequest,
  type EvaluationsSemantic,
} from '#contracts';
import { withJson, type Http } from '../transport/http.js';

type Question = Partial<EvaluationRequest>;

/** What stands at the top is the default of each evaluation. */
export interface EvaluationBatch extends Question {
  evaluations: Question[];
  options?: { evaluations_semantic: EvaluationsSemantic };
}

/** OpenID AuthZEN, for other enforcement points. */
export class AuthzenRoutes {
  constructor(private readonly http: Http) {}

  evaluate(request: EvaluationRequest): Promise<Evaluation> {
    return this.http.call(Evaluation, withJson('POST', '/access/v1/evaluation', request));
  }

  /** In the order asked. A semantic that stops early gives fewer. */
  async evaluateAll(batch: EvaluationBatch): Promise<Evaluation[]> {
    // The standard would read an empty list as one evaluation of the defaults.
    if (batch.evaluations.length === 0) return [];
    return (await this.http.call(Evaluations, withJson('POST', '/access/v1/evaluations', batch))).evaluations;
  }

  configuration(): Promise<AuthzenConfiguration> {
    return this.http.get(AuthzenConfiguration, '/.well-known/authzen-configuration');
  }
}
