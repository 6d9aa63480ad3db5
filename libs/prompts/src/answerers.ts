import { Problem, type ProblemCode, type User } from '#contracts';
import { defaultApprover, isFitToApprove, type Authority } from '#domain';

/** Call it for a yes only. A no gives nothing away, so a user who is at high risk can still say it. */
export function fitApprover(id: string, authority: Authority, code: ProblemCode = 'forbidden'): User {
  const user = authority.user(id);
  if (!user || !isFitToApprove(user))
    throw new Problem(code, 'Only a registered, active person who is not at high risk can say yes.');
  return user;
}

/** For a prompt that the principal answers, or the owner if the principal is a service. */
export function assertSpeaksFor(
  user: string,
  principal: string,
  authority: Authority,
  code: ProblemCode = 'forbidden',
): void {
  if (user !== defaultApprover({ principal }, authority))
    throw new Problem(
      code,
      `You answer for yourself and for services that you own, and ${principal} is neither.`,
    );
}

/** For a prompt that takes two people. A service and its owner count as one. */
export function assertSecondPerson(user: string, requester: string, authority: Authority): void {
  if (user === requester || user === authority.user(requester)?.owner)
    throw new Problem(
      'forbidden',
      'You, or a service that you own, asked for this. Another administrator must answer.',
    );
}
