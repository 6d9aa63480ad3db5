import type { CanActivate, ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Route } from '#api';
import { Problem, type Role } from '#contracts';
import { bearerOf } from '#ingress';
import type { RateLimiter } from '../rate-limiter.js';
import type { AccessTokens } from './access-tokens.js';
import { hasRole, type Person } from './person.js';

/** Knows who has been revoked. A service that provides none does not start. */
export abstract class SignIns {
  /**
   * Every revocation that returned before this call counts. It brings the service's view of authority up to date, so
   * the handler of a route for people need not.
   * @throws Problem if the person is shut out, or if that cannot be known
   */
  abstract admit(person: Person): Promise<void>;
}

/** The caller of a SCIM route. */
export interface Provisioner extends Pick<Person, 'tenant' | 'user'> {
  /** The person who made the SCIM token, if the caller holds one. */
  maker?: string | undefined;
}

/** Knows the tokens that Writ has issued for SCIM. A service with SCIM routes must provide it. */
export abstract class ScimTokens {
  /**
   * Undefined if the token is of another kind.
   * @throws Problem if it is a SCIM token that is not valid
   */
  abstract holderOf(token: string): Promise<Provisioner | undefined>;
}

/** Counts one request against an allowance. @throws Problem when that is spent */
export type Meter = (allowance: string) => void;

type Access = Pick<Route, 'who' | 'saysYes' | 'unmetered'>;

/** The key under which a handler's metadata has its `Access`. */
export const ACCESS = Symbol('access');

const people = new WeakMap<FastifyRequest, Person>();
const provisioners = new WeakMap<FastifyRequest, Provisioner>();
const meters = new WeakMap<FastifyRequest, Meter>();

/** Whose token came with the request, even if they were then refused. */
export const callerOf = (request: FastifyRequest): Person | undefined => people.get(request);

export const provisionerOf = (request: FastifyRequest): Provisioner | undefined => provisioners.get(request);

export const meterOf = (request: FastifyRequest): Meter | undefined => meters.get(request);

function requireToken(request: FastifyRequest, kind: string): string {
  const token = bearerOf(request);
  if (token !== undefined) return token;
  throw new Problem('unauthenticated', `Send ${kind} as Authorization: Bearer.`, {
    'www-authenticate': 'Bearer',
  });
}

function requireRole(person: Person, roles: readonly Role[]): void {
  if (!roles.some((role) => hasRole(person, role)))
    throw new Problem('forbidden', `This needs the role ${roles.join(' or ')}.`);
}

const notAnApprover = ({ client }: Person): Problem =>
  new Problem(
    'forbidden',
    `This token can say no, but not yes: ${client === undefined ? 'it names no one client' : `its client is ${client}`}. Only the clients that an operator lists in WRIT_APPROVER_CLIENTS can say yes.`,
  );

/** A route that does not say who may call it is closed, and every route for people is closed to the revoked. */
export class AccessGuard implements CanActivate {
  constructor(
    private readonly tokens: AccessTokens,
    private readonly signIns: SignIns,
    private readonly scimTokens: ScimTokens | undefined,
    private readonly limiter: RateLimiter,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const { who, saysYes, unmetered } = (Reflect.getMetadata(ACCESS, context.getHandler()) ??
      {}) as Partial<Access>;
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    // Only the gateway can open a token for MCP.
    if (who === undefined || who === 'mcp') return false;
    if (who === 'anyone' || who === 'workload' || who === 'keyholder') {
      // The handler checks any signature, so only it learns whose allowance to count.
      if (!unmetered) meters.set(request, this.#meter);
      return true;
    }
    if (who === 'scim') {
      provisioners.set(request, await this.#admitProvisioner(requireToken(request, 'a SCIM token')));
      return true;
    }

    const person = await this.tokens.holderOf(requireToken(request, 'an access token'));
    people.set(request, person);
    if (who !== 'person') requireRole(person, who);
    if (saysYes && !person.mayApprove) throw notAnApprover(person);
    await this.signIns.admit(person);
    // Counted last, so that nobody spends an allowance without proving that it is theirs. People have one of their
    // own, so they can still deal with a workload that floods Writ.
    if (!unmetered) this.#meter(`${person.tenant} people`);
    return true;
  }

  readonly #meter: Meter = (allowance) => {
    const refusal = this.limiter.take(allowance);
    if (refusal) throw refusal;
  };

  async #admitProvisioner(token: string): Promise<Provisioner> {
    const holder = await this.scimTokens?.holderOf(token);
    if (holder) return holder;
    const person = await this.tokens.holderOf(token);
    requireRole(person, ['provisioner', 'admin']);
    await this.signIns.admit(person);
    return { tenant: person.tenant, user: person.user };
  }
}
