import { createParamDecorator, SetMetadata, type CanActivate, type ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Problem, type Role } from '#contracts';
import { bearerOf, type AccessTokens } from './access-tokens.js';
import { hasRole, type Person } from './person.js';
import type { SignIns } from './sign-ins.js';

/**
 * Who may call a route: the holders of a role, any signed-in `person`, a `workload` (whose signature the handler
 * checks against the authority log), or `anyone`.
 */
export type Audience = Role | 'person' | 'workload' | 'anyone';

const AUDIENCES = Symbol('audiences');
const SAYS_YES = Symbol('says yes');
const people = new WeakMap<FastifyRequest, Person>();

export const Allow = (...audiences: [Audience, ...Audience[]]): MethodDecorator =>
  SetMetadata(AUDIENCES, audiences);

/** For a route by which a person agrees to something that an agent wants. It takes a token of an approver's client. */
export const SaysYes = (): MethodDecorator => SetMetadata(SAYS_YES, true);

/** Whose token came with the request, even if they were then refused. */
export const callerOf = (request: FastifyRequest): Person | undefined => people.get(request);

/** The `Person` who made the request. */
export const Caller = createParamDecorator((_: unknown, context: ExecutionContext) =>
  people.get(context.switchToHttp().getRequest()),
);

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
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const audiences = (Reflect.getMetadata(AUDIENCES, context.getHandler()) ?? []) as Audience[];
    if (audiences.includes('anyone') || audiences.includes('workload')) return true;

    const request = context.switchToHttp().getRequest<FastifyRequest>();
    const person = await this.#authenticate(bearerOf(request));
    people.set(request, person);
    if (!audiences.some((audience) => audience === 'person' || hasRole(person, audience as Role))) {
      throw new Problem('forbidden', `This needs the role ${audiences.join(' or ')}.`);
    }
    if (Reflect.hasMetadata(SAYS_YES, context.getHandler()) && !person.mayApprove)
      throw notAnApprover(person);
    await this.signIns.admit(person);
    return true;
  }

  async #authenticate(token: string | undefined): Promise<Person> {
    if (token === undefined) {
      throw new Problem('unauthenticated', 'Send an access token as Authorization: Bearer.', {
        'www-authenticate': 'Bearer',
      });
    }
    const person = await this.tokens.read(token);
    if (person instanceof Problem) throw person;
    return person;
  }
}
