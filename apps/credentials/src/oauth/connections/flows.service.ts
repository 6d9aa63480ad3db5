import { randomUUID } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { randomPKCECodeVerifier, randomState } from 'openid-client';
import { AuthorityView } from '#authority-log';
import { HOUR, InvalidInput, MINUTE, Problem, type ConnectionItem, type ConnectLink } from '#contracts';
import { digestBytes, digestJson, Secret } from '#crypto';
import { Database, purge } from '#database';
import { ENVIRONMENT, Events, found, Lifecycle, type Person } from '#service';
import type { CredentialsEnvironment } from '../../config.js';
import { PrintPublisher } from '../../leaks/print-publisher.js';
import { MasterKey } from '../../master-key/master-key.js';
import { Clients } from '../clients/clients.js';
import { authorization, authorizationCode } from '../issuer/grants.js';
import { Issuers } from '../issuer/issuers.js';
import { ConnectionRow, FlowRow, TokensRow } from './connection.entity.js';
import { ConnectionsService } from './connections.service.js';
import { Revoker } from './revoker.js';
import { connectable, describeAccess, itemOf, statusOf, termsOf } from './terms.js';
import { TokenStore } from './token-store.js';

const FLOW_LIFETIME = 10 * MINUTE;

type Account = Pick<FlowRow, 'tenant' | 'user' | 'connector'>;

const contextOf = ({ tenant, user, stateDigest, termsDigest }: Omit<FlowRow, 'encrypted' | 'expiresAt'>) =>
  digestJson({ tenant, user, stateDigest, termsDigest });

/**
 * The authorization code flow. It is finished by the signed-in user who began it, and not by the browser's return:
 * otherwise anyone could send their link to a victim, and be given the victim's account.
 */
@Injectable()
export class FlowsService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly clients: Clients,
    private readonly issuers: Issuers,
    private readonly connections: ConnectionsService,
    private readonly store: TokenStore,
    private readonly revoker: Revoker,
    private readonly masterKey: MasterKey,
    private readonly events: Events,
    private readonly prints: PrintPublisher,
    @Inject(ENVIRONMENT) private readonly environment: CredentialsEnvironment,
    lifecycle: Lifecycle,
  ) {
    lifecycle.every(HOUR, () => purge(database, 'connection_flows', 'expires_at < $1', 0));
  }

  /** @throws TokenRefusal */
  async start(person: Person, id: string): Promise<ConnectLink> {
    const { tenant, user } = person;
    const epoch = this.#epochOf(person);
    const connector = found(connectable(id, this.view.of(tenant)), 'connector that takes connections');
    const challenge = { state: randomState(), verifier: new Secret(randomPKCECodeVerifier()) };
    const link = await this.issuers.ask(
      await this.clients.open(tenant, connector),
      authorization(challenge, `${this.environment.WRIT_PUBLIC_URL}/v1/connections/callback`),
    );
    const account = { tenant, user, connector: id };
    await this.#makeRoom(account);

    const flow = {
      ...account,
      redirectUri: link.redirectUri,
      stateDigest: digestBytes(challenge.state),
      termsDigest: termsOf(connector, epoch),
    };
    const encrypted = await this.masterKey.encrypt(challenge.verifier, contextOf(flow));
    return this.database.transaction(async (tx) => {
      const expiresAt = new Date((await tx.now()) + FLOW_LIFETIME);
      await tx.writeAll(FlowRow, [{ ...flow, encrypted, expiresAt }], 'replace');
      return { ...describeAccess(connector), ...link, expiresAt: expiresAt.toISOString() };
    });
  }

  /** @throws TokenRefusal */
  async finish(person: Person, callback: URL): Promise<ConnectionItem> {
    const { tenant, user } = person;
    const epoch = this.#epochOf(person);
    const encrypt = await this.store.encrypter();
    const state = callback.searchParams.get('state') ?? '';
    const flow = await this.#spend(state);
    if (flow?.tenant !== tenant || flow.user !== user) {
      throw new Problem(
        'not_found',
        'You did not begin this connection, or it has expired or was used. If someone sent you the link, give them nothing.',
      );
    }
    if (callback.origin + callback.pathname !== new URL(flow.redirectUri).href)
      throw new InvalidInput(`callbackUrl: must begin with ${flow.redirectUri}?. Begin again.`);
    if (callback.searchParams.has('error'))
      throw new Problem('conflict', 'The authorization server did not allow the connection. Begin again.');
    const definition = connectable(flow.connector, this.view.of(tenant));
    if (!definition || termsOf(definition, epoch) !== flow.termsDigest)
      throw new Problem('conflict', 'The connector or the user has changed meanwhile. Begin again.');

    const verifier = await this.masterKey.decrypt(flow.encrypted, contextOf(flow));
    const client = await this.clients.open(tenant, definition);
    const tokens = await this.issuers.ask(client, authorizationCode(callback, { state, verifier }));
    const row: ConnectionRow = {
      id: randomUUID(),
      tenant,
      user,
      connector: flow.connector,
      epoch,
      definition,
      connectedAt: new Date(),
      revocation: null,
      downstream: null,
    };
    await this.#save(row, await encrypt(row, tokens, 1));
    await this.prints.publish(tenant);
    return itemOf(row, this.view.of(tenant));
  }

  #epochOf({ tenant, user: id }: Person): number {
    const user = this.view.of(tenant).user(id);
    if (!user?.active || user.risk === 'high')
      throw new Problem('forbidden', 'Only an active user who is not at high risk can connect an account.');
    return user.epoch;
  }

  /** Many issuers revoke a user's whole grant with any one token, so old tokens go before new ones are made. */
  async #makeRoom(account: Account): Promise<void> {
    const live = await this.connections.live(account);
    if (live && statusOf(live, this.view.of(account.tenant)) === 'active')
      throw new Problem('conflict', `You are connected already. Disconnect ${live.id} first.`);
    if (live) await this.connections.end({ tenant: live.tenant, id: live.id }, live.user, 'It was outdated.');
    const ended = await this.database.manager.findBy(ConnectionRow, { ...account, downstream: 'pending' });
    await Promise.all(ended.map((row) => this.revoker.revoke(row)));
  }

  /** Whoever shows a state uses it up, so a code that reached the wrong person is of no use to anyone. */
  #spend(state: string): Promise<FlowRow | undefined> {
    const where = { stateDigest: digestBytes(state) };
    return this.database.transaction(async (tx) => {
      const flow = await tx.manager.findOne(FlowRow, { where, lock: { mode: 'pessimistic_write' } });
      await tx.manager.delete(FlowRow, where);
      return flow && (await tx.now()) < flow.expiresAt.getTime() ? flow : undefined;
    });
  }

  #save(row: ConnectionRow, tokens: TokensRow): Promise<void> {
    const { id, tenant, user, connector, definition } = row;
    return this.database.transaction(async (tx) => {
      await tx.lock([`connection ${tenant} ${connector} ${user}`]);
      await this.connections.disconnectAll(tx, { tenant, user, connector }, user, 'It was replaced.');
      await tx.writeAll(ConnectionRow, [row]);
      await tx.writeAll(TokensRow, [tokens]);
      const after = { user, ...describeAccess(definition) };
      tx.emit(this.events.change({ tenant, by: user, kind: 'connection', id, action: 'connected', after }));
    });
  }
}
