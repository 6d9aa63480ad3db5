import {
  Inject,
  Injectable,
  type CallHandler,
  type ExecutionContext,
  type NestInterceptor,
} from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { Observable } from 'rxjs';
import { Database } from '#database';
import { callerOf, ENVIRONMENT, Events, RateLimiter, type Person, type ServiceEnvironment } from '#service';

/** Every call of this service by a person goes into the trail before it is answered, so no new route can escape that. */
@Injectable()
export class ReadsInterceptor implements NestInterceptor {
  constructor(
    private readonly database: Database,
    private readonly events: Events,
    host: HttpAdapterHost,
    @Inject(ENVIRONMENT) environment: ServiceEnvironment,
  ) {
    // A guard refuses before any interceptor runs, and before the rate is counted. So refusals have a rate of their own.
    const rate = new RateLimiter(environment.WRIT_REQUEST_RATE, 'refusals');
    host.httpAdapter
      .getInstance<FastifyInstance>()
      .addHook('onSend', async (request, { statusCode: status }) => {
        const caller = callerOf(request);
        const isRefused = caller && (status === 401 || status === 403);
        if (isRefused && !rate.take(`${caller.tenant} ${caller.user}`))
          await this.#record(request, caller, status);
      });
  }

  async intercept(context: ExecutionContext, next: CallHandler): Promise<Observable<unknown>> {
    const request =
      context.getType() === 'http' ? context.switchToHttp().getRequest<FastifyRequest>() : undefined;
    const caller = request && callerOf(request);
    if (caller) await this.#record(request, caller);
    return next.handle();
  }

  /** @param status of a refusal */
  #record(
    request: FastifyRequest,
    { tenant, user: by, roles, authentication }: Person,
    status?: number,
  ): Promise<void> {
    const after = {
      method: request.method,
      url: request.url,
      roles,
      session: authentication.session,
      status,
    };
    const id = request.routeOptions.url?.split('/')[3] ?? '';
    const action = status === undefined ? 'read' : 'refused';
    return this.database.transaction((tx) =>
      tx.emit(this.events.change({ tenant, by, kind: 'audit', id, action, after })),
    );
  }
}
