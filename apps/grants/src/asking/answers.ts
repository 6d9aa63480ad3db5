import { Problem, toTime, type AccessAnswer, type User, type VoteRequest } from '#contracts';
import type { Authority } from '#domain';
import type { Person } from '#service';

/** Only a registered, active person can say yes to more authority. */
export function answerer({ user }: Person, authority: Authority): User {
  const person = authority.user(user);
  if (!person?.active || person.kind !== 'human' || person.risk === 'high')
    throw new Problem('forbidden', 'Only a registered, active person can answer this.');
  return person;
}

export function assertAnswerable(item: { status: string; fingerprint: string }, vote: VoteRequest): void {
  if (item.status !== 'pending') throw new Problem('not_pending', `The request is ${item.status}.`);
  if (item.fingerprint !== vote.fingerprint)
    throw new Problem('fingerprint_mismatch', 'This is not what you were shown. Read the request again.');
}

/** Someone who never heard that their answer was taken sends it again. */
export const isRepeated = (
  item: { status: string; fingerprint: string; answer?: AccessAnswer | undefined },
  status: string,
  { user }: Person,
  vote: VoteRequest,
): boolean => item.status === status && item.answer?.by === user && item.fingerprint === vote.fingerprint;

export const answerOf = ({ user }: Person, { comment }: VoteRequest, now: number): AccessAnswer => ({
  by: user,
  at: toTime(now),
  comment,
});
