import { Inject, Injectable } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import { DAY, HOUR, Id } from '#contracts';
import { claimedIssuer, SECURITY_EVENT_AGE, SecurityEventRefused } from '#crypto';
import { Database, purge, type Transaction } from '#database';
import { ENVIRONMENT, Events, found, Lifecycle, type ServiceEnvironment } from '#service';
import { atRisk, reinstates, type Author, type IdentityKind } from '../identities/identity.js';
import { IdentityStore } from '../identities/identity.store.js';
import { PublishedKeys } from './published-keys.js';
import { SessionsService } from './sessions.service.js';
import { readSignals, type Identifier, type Signal } from './signal.js';
import { Subjects } from './subjects.js';
import { TransmitterRow } from './transmitter.entity.js';

type SignalOf<Type> = Extract<Signal, { type: Type }>;

/** What became of a signal. It is the `action` in the audit trail. */
type SignalResult = 'applied' | 'superseded' | 'unmatched' | 'verified' | 'ignored';

/**
 * Whom a change of risk may be about, in the order in which to look. The risk of a device or a tenant applies to
 * nobody.
 */
function subjectsAtRisk({
  principal,
  subject,
}: SignalOf<'risk-level-change'>): [IdentityKind, Identifier[]][] {
  const { simple, user, agent } = subject;
  if (principal === 'agent' || principal === 'application') return [['agent', [...simple, ...agent]]];
  if (principal !== undefined && principal !== 'user') return [];
  if (user.length > 0) return [['user', user]];
  return [
    ['user', simple],
    ['agent', [...simple, ...agent]],
  ];
}

/** Receives Security Event Tokens (RFC 8935). */
@Injectable()
export class SignalsService {
  readonly #keys: PublishedKeys;

  constructor(
    @Inject(ENVIRONMENT) private readonly environment: ServiceEnvironment,
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly events: Events,
    private readonly identities: IdentityStore,
    private readonly sessions: SessionsService,
    lifecycle: Lifecycle,
  ) {
    this.#keys = new PublishedKeys({ networks: environment.WRIT_TRANSMITTER_NETWORKS ?? [] });
    lifecycle.every(HOUR, () => purge(database, 'signals', 'received_at < $1', SECURITY_EVENT_AGE + DAY));
  }

  /** When this resolves, the token's events are in force. One that comes again changes nothing. */
  async receive(tenant: string, token: string): Promise<void> {
    const issuer = Id.safeParse(claimedIssuer(token)).data ?? '';
    const transmitter = await this.database.manager.findOneBy(TransmitterRow, { tenant, issuer });
    if (!transmitter)
      throw new SecurityEventRefused('invalid_issuer', 'No transmitter with this issuer is registered here.');
    const { jti, signals } = readSignals(await this.#keys.verify(token, transmitter.body), Date.now());

    await this.view.catchUp([tenant]);
    const by = { tenant, user: `transmitter:${transmitter.id}`, maker: transmitter.body.by };
    await this.identities.withUsersLocked(tenant, async (tx) => {
      const fresh = await tx.query(
        'INSERT INTO grants.signals VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING 1',
        [tenant, issuer, jti],
      );
      if (fresh.length === 0) return;
      const subjects = new Subjects(tx.manager, tenant, [issuer, this.environment.WRIT_OIDC_ISSUER]);
      for (const signal of signals) {
        const action = await this.#apply(tx, by, subjects, signal);
        tx.emit(this.events.change({ tenant, by: by.user, kind: 'signal', id: jti, action, after: signal }));
      }
    });
  }

  #apply(
    tx: Transaction,
    by: Author,
    subjects: Subjects,
    signal: Signal,
  ): Promise<SignalResult> | SignalResult {
    switch (signal.type) {
      case 'verification':
        return 'verified';
      case 'other':
        return 'ignored';
      case 'account-disabled':
        return this.#disable(tx, by, subjects, signal);
      case 'session-revoked':
        return this.#revoke(tx, by, subjects, signal);
      case 'risk-level-change':
        return this.#setRisk(tx, by, subjects, signal);
    }
  }

  async #usersOf(
    { tenant }: Author,
    subjects: Subjects,
    { simple, user }: SignalOf<'session-revoked'>['subject'],
  ): Promise<string[]> {
    const aliases = [...simple, ...user];
    const registered = await subjects.find('user', aliases);
    // An administrator need not be registered.
    return registered.length > 0
      ? registered
      : subjects.names(aliases).filter((name) => this.view.of(tenant).knowsPerson(name));
  }

  async #disable(
    tx: Transaction,
    by: Author,
    subjects: Subjects,
    { subject, reason }: SignalOf<'account-disabled'>,
  ): Promise<SignalResult> {
    const users = await this.#usersOf(by, subjects, subject);
    for (const user of users) await this.sessions.revokeUser(tx, by, user, reason);
    return users.length > 0 ? 'applied' : 'unmatched';
  }

  async #revoke(
    tx: Transaction,
    by: Author,
    subjects: Subjects,
    { subject, at, reason }: SignalOf<'session-revoked'>,
  ): Promise<SignalResult> {
    const users = await this.#usersOf(by, subjects, subject);
    // An opaque id that matches no user is taken for the id of a session.
    const opaque = users.length > 0 ? [] : subject.simple.filter(({ format }) => format === 'opaque');
    const sessions = subjects.names([...subject.session, ...opaque]);
    await this.sessions.revoke(tx, by, sessions, reason, users[0]);
    // A sign-in whose tokens named no session may be the one that is meant.
    const which = sessions.length > 0 ? 'unnamedSessionsRevokedAt' : 'sessionsRevokedAt';
    for (const user of users) await this.sessions.revokeUpTo(tx, by, user, which, at, reason);
    return sessions.length + users.length > 0 ? 'applied' : 'unmatched';
  }

  async #setRisk(
    tx: Transaction,
    by: Author,
    subjects: Subjects,
    signal: SignalOf<'risk-level-change'>,
  ): Promise<SignalResult> {
    const { risk, at } = signal;
    for (const [kind, aliases] of subjectsAtRisk(signal)) {
      const ids = await subjects.find(kind, aliases);
      if (ids.length === 0) continue;
      const after = await this.identities.change(tx, by, kind, ids, (before, id) => {
        const identity = found(before, kind);
        const signalled = atRisk(identity, risk, at);
        // The token's other events must still take effect, so this one is passed over and not refused.
        const isOwn = kind === 'user' && id === by.maker && reinstates(identity.body, signalled.body);
        return isOwn ? identity : signalled;
      });
      return after.some(({ body, riskAt }) => riskAt === at && body.risk === risk) ? 'applied' : 'superseded';
    }
    return 'unmatched';
  }
}
