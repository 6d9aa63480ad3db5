import { In, type FindOperator } from 'typeorm';
import type { AuthorityView } from '#authority-log';
import { hasRole, type Person } from '#service';

/** A person sees what is theirs and their services'. An administrator sees all of the tenant's. */
export function visibleTo(
  person: Person,
  view: AuthorityView,
): { tenant: string; principal?: FindOperator<string> } {
  const { tenant, user } = person;
  if (hasRole(person, 'admin')) return { tenant };
  return { tenant, principal: In(view.of(tenant).principalsOf(user)) };
}
