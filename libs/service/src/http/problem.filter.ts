import { Catch, HttpException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { InvalidInput, messageOf, Problem, PROBLEM_TYPE } from '#contracts';
import { isDatabaseOutage } from '#database';
import type { Log } from '../log.js';

function refusalOf(error: unknown): Problem | undefined {
  if (error instanceof Problem) return error;
  if (error instanceof InvalidInput) return new Problem('invalid_request', error.message);

  const status =
    error instanceof HttpException
      ? error.getStatus()
      : (error as { statusCode?: number } | null)?.statusCode;
  if (status === 404) return new Problem('not_found', 'There is no such route.');
  return status !== undefined && status < 500 ? new Problem('invalid_request', messageOf(error)) : undefined;
}

/** An unexpected error goes to the log, and its problem shows nothing of it. */
export function problemOf(error: unknown, log: Log): Problem {
  const refusal = refusalOf(error);
  if (refusal) return refusal;
  log.error('a request failed', error);
  return isDatabaseOutage(error)
    ? new Problem('unavailable', 'The database cannot be reached. Try again.')
    : new Problem('internal_error', 'Writ failed. Its log says why.');
}

/** The one filter: every error leaves as an RFC 9457 problem. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(private readonly log: Log) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const problem = problemOf(error, this.log);
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    void reply
      .status(problem.status)
      .headers(problem.headers)
      .type(PROBLEM_TYPE)
      .send(JSON.stringify(problem));
  }
}
