import type { CanActivate, ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { RateLimiter } from '../rate-limiter.js';
import { accessOf, callerOf } from './access.guard.js';

/** Counts one request against an allowance. @throws Problem when that is spent */
export type Meter = (allowance: string) => void;

const meters = new WeakMap<FastifyRequest, Meter>();

export const meterOf = (request: FastifyRequest): Meter | undefined => meters.get(request);

/** Runs after the access guard, so that nobody spends an allowance without proving that it is theirs. */
export class RateGuard implements CanActivate {
  constructor(private readonly limiter: RateLimiter) {}

  canActivate(context: ExecutionContext): boolean {
    if (accessOf(context)?.unmetered) return true;
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    const person = callerOf(request);
    // People have an allowance of their own, so they can still deal with a workload that floods Writ.
    if (person) this.#meter(`${person.tenant} people`);
    // Only the handler learns which workload has signed.
    else meters.set(request, this.#meter);
    return true;
  }

  readonly #meter: Meter = (allowance) => {
    const refusal = this.limiter.take(allowance);
    if (refusal) throw refusal;
  };
}
