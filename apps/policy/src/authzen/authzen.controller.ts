import { Controller, Get, Header, Headers, HttpCode, Inject, Post } from '@nestjs/common';
import {
  EvaluationRequest,
  EvaluationsRequest,
  InvalidInput,
  validate,
  type AuthzenConfiguration,
} from '#contracts';
import { Allow, Caller, Content, ENVIRONMENT, valid, type Person, type ServiceEnvironment } from '#service';
import { AuthzenService } from './authzen.service.js';

function requireJson(type = ''): void {
  if (!/^application\/json *(;|$)/i.test(type))
    throw new InvalidInput('Content-Type must be application/json');
}

@Controller()
export class AuthzenController {
  constructor(
    private readonly authzen: AuthzenService,
    @Inject(ENVIRONMENT) private readonly environment: ServiceEnvironment,
  ) {}

  @Post('access/v1/evaluation')
  @HttpCode(200)
  @Allow('enforcer')
  evaluate(
    @Caller() person: Person,
    @Headers('x-request-id') requestId: string | undefined,
    @Headers('content-type') type: string | undefined,
    @Content({ holdsCalls: true }, valid(EvaluationRequest)) request: EvaluationRequest,
  ) {
    requireJson(type);
    return this.authzen.evaluate({ ...person, requestId }, request);
  }

  @Post('access/v1/evaluations')
  @HttpCode(200)
  @Allow('enforcer')
  evaluateAll(
    @Caller() person: Person,
    @Headers('x-request-id') requestId: string | undefined,
    @Headers('content-type') type: string | undefined,
    @Content({ holdsCalls: true }, valid(EvaluationsRequest)) request: EvaluationsRequest,
  ) {
    requireJson(type);
    return request.evaluations.length > 0
      ? this.authzen.evaluateAll({ ...person, requestId }, request)
      : this.authzen.evaluate({ ...person, requestId }, validate(EvaluationRequest, request));
  }

  @Get('.well-known/authzen-configuration')
  @Allow('anyone')
  @Header('cache-control', 'max-age=3600')
  configuration(): AuthzenConfiguration {
    const origin = this.environment.WRIT_PUBLIC_URL;
    return {
      policy_decision_point: origin,
      access_evaluation_endpoint: `${origin}/access/v1/evaluation`,
      access_evaluations_endpoint: `${origin}/access/v1/evaluations`,
    };
  }
}
