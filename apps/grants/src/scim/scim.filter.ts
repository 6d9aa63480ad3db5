import { Catch, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { InvalidInput, Problem } from '#contracts';
import { Log, problemOf } from '#service';
import { ScimError } from './scim-error.js';

const SCIM_TYPE = 'application/scim+json; charset=utf-8';

/** Errors leave the SCIM routes in SCIM's own format. */
@Catch()
export class ScimFilter implements ExceptionFilter {
  constructor(private readonly log: Log) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const refusal = this.#refusalOf(error);
    const body = {
      schemas: ['urn:ietf:params:scim:api:messages:2.0:Error'],
      status: String(refusal.status),
      scimType: refusal instanceof ScimError ? refusal.scimType : undefined,
      detail: refusal.message,
    };
    void host
      .switchToHttp()
      .getResponse<FastifyReply>()
      .status(refusal.status)
      .headers(refusal instanceof Problem ? refusal.headers : {})
      .type(SCIM_TYPE)
      .send(JSON.stringify(body));
  }

  #refusalOf(error: unknown): ScimError | Problem {
    if (error instanceof ScimError) return error;
    return error instanceof InvalidInput
      ? new ScimError('invalidSyntax', error.message)
      : problemOf(error, this.log);
  }
}
