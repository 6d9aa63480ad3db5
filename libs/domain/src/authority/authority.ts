import {
  Bundle,
  visible,
  type Agent,
  type Authentication,
  type AuthorityChange,
  type AuthorityKind,
  type Consent,
  type Elevation,
  type Grant,
  type Group,
  type Passkey,
  type RevocationKind,
  type SharedLink,
  type User,
} from '#contracts';
import { Catalog } from '../bundle/catalog.js';

type ChangeOf<Kind> = Extract<AuthorityChange, { kind: Kind }>;

const NO_BUNDLE = new Catalog(Bundle.parse({}), 0);

const consentsKey = (principal: string, holder: string): string => `consents ${principal}\n${holder}`;

/** The key under which an entity is indexed, if it is looked up by anything besides its id. */
function keyOf({ kind, body }: AuthorityChange): string | undefined {
  switch (kind) {
    case 'user':
      return body.owner === undefined ? undefined : `services ${body.owner}`;
    case 'revocation':
    case 'withdrawal':
    case 'disconnection':
      return body.lifted ? undefined : `revoked ${body.kind} ${body.target}`;
    case 'elevation':
      return `elevations ${body.agent}`;
    case 'consent':
      return consentsKey(body.principal, body.holder);
    default:
      return undefined;
  }
}

/**
 * Whether a sign-in was made at or before that moment. One that does not say when it was made counts as made before.
 */
function signedInBy({ time, issuedAt }: Authentication, moment: string | undefined): boolean {
  const since = time ?? issuedAt;
  return moment !== undefined && (since === undefined || Date.parse(since) <= Date.parse(moment));
}

/** One tenant's authority: the fold of its changes, which gives the same result in any order. */
export class Authority {
  readonly #latest: { [Kind in AuthorityKind]: Map<string, ChangeOf<Kind>> } = {
    user: new Map(),
    passkeys: new Map(),
    agent: new Map(),
    grant: new Map(),
    revocation: new Map(),
    group: new Map(),
    elevation: new Map(),
    bundle: new Map(),
    consent: new Map(),
    withdrawal: new Map(),
    disconnection: new Map(),
    suspension: new Map(),
    link: new Map(),
  };
  /** The ids of the entities that are found under each key of `keyOf`, and of each role's members. */
  #index = new Map<string, Set<string>>();
  #catalog = NO_BUNDLE;

  /** @param findGrant finds the tenant's grants that are kept elsewhere. One that was applied here is newer */
  constructor(private readonly findGrant?: (id: string) => Grant | undefined) {}

  get catalog(): Catalog {
    return this.#catalog;
  }

  /** A view of this authority as it would be under another bundle. It shares the entities, so it is only for reading. */
  withBundle(bundle: Bundle): Authority {
    const other = new Authority(this.findGrant);
    Object.assign(other.#latest, this.#latest);
    other.#index = this.#index;
    other.#catalog = new Catalog(bundle, this.#catalog.version + 1, this.#catalog);
    return other;
  }

  user(id: string): User | undefined {
    return this.#latest.user.get(id)?.body;
  }

  /**
   * How a person is shown: `id (name)`, with their address if they have no name. The id comes first and whole, and neither
   * a name nor an address can hold a bracket, so nobody can pass for someone else.
   */
  labelOf(id: string): string {
    const { email, name = email } = this.user(id) ?? {};
    return visible(name === undefined || name === id ? id : `${id} (${name})`);
  }

  passkeys(user: string): Passkey[] {
    return this.#latest.passkeys.get(user)?.body.keys ?? [];
  }

  /** The principals that a person acts for: themselves, and the services that they own. */
  principalsOf(owner: string): string[] {
    return [owner, ...this.#find(`services ${owner}`)];
  }

  /** The ids of the users who have this role, active or not. */
  membersOf(role: string): string[] {
    return this.#find(`members ${role}`);
  }

  agent(id: string): Agent | undefined {
    return this.#latest.agent.get(id)?.body;
  }

  agentIds(): string[] {
    return [...this.#latest.agent.keys()].sort();
  }

  elevationsOf(agent: string): Elevation[] {
    return this.#find(`elevations ${agent}`).flatMap((id) => this.#latest.elevation.get(id)?.body ?? []);
  }

  isSuspended(toolVersion: string): boolean {
    return this.#latest.suspension.get(toolVersion)?.body.lifted === false;
  }

  group(address: string): Group | undefined {
    return this.#latest.group.get(address)?.body;
  }

  link(id: string): SharedLink | undefined {
    return this.#latest.link.get(id)?.body;
  }

  consent(id: string): Consent | undefined {
    return this.#latest.consent.get(id)?.body;
  }

  /** The consents that a principal has given to an agent or a task, withdrawn and expired ones included. */
  consentsOf(principal: string, holder: string): Consent[] {
    return this.#find(consentsKey(principal, holder)).flatMap((id) => this.consent(id) ?? []);
  }

  grant(id: string): Grant | undefined {
    return this.#latest.grant.get(id)?.body ?? this.findGrant?.(id);
  }

  /** Users and agents are not asked about here: revoking one raises its epoch. */
  isRevoked(kind: Exclude<RevocationKind, 'user' | 'agent'>, id: string | undefined): boolean {
    return id !== undefined && this.#index.has(`revoked ${kind} ${id}`);
  }

  /** Whether this sign-in was revoked, by itself or with all of the user's up to some time. */
  isSessionRevoked(user: string, authentication: Authentication): boolean {
    return (
      signedInBy(authentication, this.user(user)?.sessionsRevokedAt) ||
      (authentication.session === undefined &&
        signedInBy(authentication, this.user(user)?.unnamedSessionsRevokedAt)) ||
      this.isRevoked('session', authentication.session)
    );
  }

  /** Whether this sign-in was revoked, or its user has been since. Enabling them again does not bring it back. */
  isSignedOut(user: string, authentication: Authentication): boolean {
    return (
      this.isSessionRevoked(user, authentication) || signedInBy(authentication, this.user(user)?.revokedAt)
    );
  }

  /**
   * Whether Writ has met this person. An administrator need not be a user, and is then known only as the author of a
   * change.
   */
  knowsPerson(person: string): boolean {
    if (this.user(person)) return true;
    // An agent is the author of its delegations.
    if (this.agent(person)) return false;
    return Object.values<Map<string, AuthorityChange>>(this.#latest).some((latest) =>
      [...latest.values()].some(({ by }) => by === person),
    );
  }

  /** Returns false for a change that is a duplicate or is already superseded. */
  apply(change: AuthorityChange): boolean {
    const latest: Map<string, AuthorityChange> = this.#latest[change.kind];
    const before = latest.get(change.id);
    if (change.version <= (before?.version ?? 0)) return false;
    latest.set(change.id, change);

    if (before) this.#list(before, false);
    this.#list(change, true);
    if (change.kind === 'bundle') this.#catalog = new Catalog(change.body, change.version, this.#catalog);
    return true;
  }

  /** Drops what no decision can depend on any more, and returns it. */
  forget(now: number): AuthorityChange[] {
    const forgotten: AuthorityChange[] = [];
    for (const latest of Object.values<Map<string, AuthorityChange>>(this.#latest)) {
      for (const change of latest.values()) {
        if (change.forgetAt === undefined || Date.parse(change.forgetAt) > now) continue;
        latest.delete(change.id);
        this.#list(change, false);
        forgotten.push(change);
      }
    }
    return forgotten;
  }

  #find(key: string): string[] {
    return [...(this.#index.get(key) ?? [])].sort();
  }

  #list(change: AuthorityChange, isListed: boolean): void {
    const roles = change.kind === 'user' ? change.body.roles.map((role) => `members ${role}`) : [];
    for (const key of roles.concat(keyOf(change) ?? [])) {
      const ids = this.#index.get(key) ?? new Set();
      if (isListed) ids.add(change.id);
      else ids.delete(change.id);
      if (ids.size > 0) this.#index.set(key, ids);
      else this.#index.delete(key);
    }
  }
}
