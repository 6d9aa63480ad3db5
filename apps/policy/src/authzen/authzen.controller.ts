import type { IncomingHttpHeaders } from 'node:http';
import { Controller, Inject } from '@nestjs/common';
import { EvaluationRequest, InvalidInput, validate } from '#contracts';
import { ENVIRONMENT, type Handlers, type Person, type ServiceEnvironment } from '#service';
import { AuthzenService } from './authzen.service.js';

/** Who asks, with their id for the request. @throws InvalidInput unless they sent JSON, as AuthZEN requires */
function enforcerOf(caller: Person, headers: IncomingHttpHeaders) {
  if (!/^application\/json *(;|$)/i.test(headers['content-type'] ?? ''))
    throw new InvalidInput('Content-Type must be application/json');
  return { ...caller, requestId: headers['x-request-id']?.toString() };
}

@Controller()
export class AuthzenController {
  constructor(
    private readonly authzen: AuthzenService,
    @Inject(ENVIRONMENT) private readonly environment: ServiceEnvironment,
  ) {}

  readonly routes: Handlers = {
    'POST /access/v1/evaluation': ({ caller, body, headers }) =>
      this.authzen.evaluate(enforcerOf(caller, headers), body),
    'POST /access/v1/evaluations': ({ caller, body, headers }) =>
      body.evaluations.length > 0
        ? this.authzen.evaluateAll(enforcerOf(caller, headers), body)
        : this.authzen.evaluate(enforcerOf(caller, headers), validate(EvaluationRequest, body)),
    'GET /.well-known/authzen-configuration': ({ reply }) => {
      const origin = this.environment.WRIT_PUBLIC_URL;
      void reply.header('cache-control', 'max-age=3600');
      return {
        policy_decision_point: origin,
        access_evaluation_endpoint: `${origin}/access/v1/evaluation`,
        access_evaluations_endpoint: `${origin}/access/v1/evaluations`,
      };
    },
  };
}
