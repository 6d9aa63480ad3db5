import { RISK_LEVELS, type Agent, type Conferred, type RiskSignal, type User } from '#contracts';
import type { Person } from '#service';

interface Bodies {
  user: User;
  agent: Agent;
}
export type IdentityKind = keyof Bodies;

/** Whom a change is recorded under: a person, a SCIM token or a transmitter. */
export interface Author extends Pick<Person, 'tenant' | 'user'> {
  /** The person who set up the token or the transmitter, and so may hold its secret. */
  maker?: string | undefined;
}

/** The identity provider's part in a user. */
export interface Provider {
  state: 'active' | 'inactive' | 'deleted';
  /** Whether the provider alone disabled the user, and so may enable them again. */
  mayEnable: boolean;
  conferred?: Conferred;
}

export interface Identity<Kind extends IdentityKind = IdentityKind> {
  /** Without what teams confer. */
  body: Bodies[Kind];
  provider: Provider | null;
  /** When the latest change of risk happened, by its transmitter's clock. */
  riskAt: number | null;
}

/** As the routes and the trail show it. */
export const shown = <Kind extends IdentityKind>({ body, provider }: Identity<Kind>): Bodies[Kind] =>
  provider?.conferred ? { ...body, conferred: provider.conferred } : body;

/** A user as decisions see them. */
export const withConferred = (user: User, conferred: Conferred | undefined): User =>
  conferred
    ? {
        ...user,
        permissions: [...user.permissions, ...conferred.permissions],
        roles: [...new Set([...user.roles, ...conferred.roles])],
      }
    : user;

/** An administrator's word on whether it is active replaces the provider's leave to enable it. */
export const replaced = <Kind extends IdentityKind>(
  before: Identity<Kind> | undefined,
  body: Bodies[Kind],
): Identity<Kind> => ({
  body,
  provider: before?.provider ? { ...before.provider, mayEnable: false } : null,
  riskAt: before?.riskAt ?? null,
});

export const epochAfter = (before: User | Agent | undefined, active: boolean): number =>
  (before?.epoch ?? 0) + (before?.active && !active ? 1 : 0);

/** Disabled, with its grants dead for good. */
export const stopped = <Kind extends IdentityKind>(before: Identity<Kind>): Identity<Kind> =>
  replaced(before, { ...before.body, active: false, epoch: before.body.epoch + 1 });

/** How an administrator who was never registered is entered, once there is something to hold against them. */
export const unregistered = (id: string): Identity<'user'> =>
  replaced<'user'>(undefined, { id, kind: 'human', active: true, permissions: [], roles: [], epoch: 0 });

/** Stopped, with every sign-in so far dead for good too. */
export function revokedUser(
  before: Identity<'user'> | undefined,
  id: string,
  revokedAt: string,
): Identity<'user'> {
  const user = (before ?? unregistered(id)).body;
  return replaced(before, { ...user, active: false, epoch: user.epoch + 1, revokedAt });
}

/** Whether a change gives back what a disabling or a high risk took away. */
export const reinstates = (before: User | Agent, after: User | Agent): boolean =>
  (!before.active && after.active) || (before.risk === 'high' && after.risk !== 'high');

/**
 * The provider can always disable a user, but can enable only one whom it disabled itself. A deleted user keeps no
 * permissions, because their name may be given to someone else.
 */
export function provisioned(
  before: Identity<'user'> | undefined,
  id: string,
  { state, conferred }: Omit<Provider, 'mayEnable'>,
): Identity<'user'> {
  const isWelcome = !before || before.body.active || before.provider?.mayEnable === true;
  const active = isWelcome && state === 'active';
  const body: User = {
    ...(before?.body ?? { id, kind: 'human', permissions: [], roles: [] }),
    ...(state === 'deleted' && { permissions: [], roles: [] }),
    active,
    epoch: epochAfter(before?.body, active),
  };
  return {
    body,
    provider: { state, mayEnable: isWelcome && !active, conferred },
    riskAt: before?.riskAt ?? null,
  };
}

export const isRiskier = (risk: RiskSignal, { body }: Identity): boolean =>
  RISK_LEVELS.indexOf(risk) > RISK_LEVELS.indexOf(body.risk ?? 'low');

/** The latest event holds, whatever the order of arrival. Of two at the same time, the higher risk does. */
export function atRisk(before: Identity, risk: RiskSignal, at: number): Identity {
  const holds =
    before.riskAt === null || at > before.riskAt || (at === before.riskAt && isRiskier(risk, before));
  return holds ? { ...before, body: { ...before.body, risk }, riskAt: at } : before;
}
