import { z } from 'zod';
import {
  ActiveBundle,
  Agent,
  Applied,
  ApprovalItem,
  AuditRecord,
  Change,
  Grant,
  IntentItem,
  InvalidInput,
  JsonObject,
  OutcomeEvent,
  reviewed,
  RevocationStatus,
  SecretItem,
  User,
  type AgentRequest,
  type ApprovalStatus,
  type AuditQuery,
  type BaseQuery,
  type BundleInput,
  type ChangeQuery,
  type PageQuery,
  type ReconciliationRequest,
  type Reviewed,
  type RevocationRequest,
  type SecretRequest,
  type State,
  type TaskRequest,
  type UserRequest,
  type VoteRequest,
} from '#contracts';
import { AccessRoutes } from './access-routes.js';
import { AuthzenRoutes } from './authzen-routes.js';
import { BundleRoutes } from './bundle-routes.js';
import { ConsentRoutes } from './consent-routes.js';
import { DirectoryRoutes } from './directory-routes.js';
import { GroupRoutes } from './group-routes.js';
import { InboxRoutes } from './inbox-routes.js';
import { ConnectionRoutes } from './connection-routes.js';
import { CredentialRoutes } from './credential-routes.js';
import { SuspensionRoutes } from './suspension-routes.js';
import { McpRoutes } from './mcp-routes.js';
import { Http, route, withJson } from '../transport/http.js';
import { LedgerRoutes } from './ledger-routes.js';
import type { Listing } from '../transport/listing.js';
import { ReportRoutes } from './report-routes.js';
import { generateWorkloadKey, Workload, type Handover } from '../workload/workload.js';

export type { SecretItem };

export type TaskTerms = Omit<z.input<typeof TaskRequest>, 'key'>;
/** `limit` is the size of each page, and `cursor` is where the list begins. */
export type Paging = Partial<PageQuery>;

/** The routes for people and administrators. Each call may throw WritError or Unreachable. */
export class WritClient {
  readonly consents: ConsentRoutes;
  readonly inbox: InboxRoutes;
  readonly access: AccessRoutes;
  readonly groups: GroupRoutes;
  readonly directory: DirectoryRoutes;
  readonly bundles: BundleRoutes;
  readonly authzen: AuthzenRoutes;
  readonly connections: ConnectionRoutes;
  readonly credentials: CredentialRoutes;
  readonly suspensions: SuspensionRoutes;
  readonly mcp: McpRoutes;
  readonly ledger: LedgerRoutes;
  readonly reports: ReportRoutes;
  readonly #http: Http;

  constructor({ url, token }: { url: string; token: string }) {
    // fetch would refuse it too, with an error that quotes the token.
    if (!/^[\x21-\x7e]+$/.test(token)) throw new InvalidInput('the access token must be one word of ASCII');
    this.#http = new Http(url, { authorization: `Bearer ${token}` });
    this.connections = new ConnectionRoutes(this.#http);
    this.credentials = new CredentialRoutes(this.#http);
    this.suspensions = new SuspensionRoutes(this.#http);
    this.mcp = new McpRoutes(this.#http);
    this.ledger = new LedgerRoutes(this.#http);
    this.reports = new ReportRoutes(this.#http);
    this.consents = new ConsentRoutes(this.#http);
    this.inbox = new InboxRoutes(this.#http);
    this.access = new AccessRoutes(this.#http);
    this.groups = new GroupRoutes(this.#http);
    this.directory = new DirectoryRoutes(this.#http);
    this.bundles = new BundleRoutes(this.#http);
    this.authzen = new AuthzenRoutes(this.#http);
  }

  get url(): string {
    return this.#http.url;
  }

  /** Gives the version that is now active, or the proposal that a second person must confirm. */
  /** With `base`, only while that version is active. */
  applyBundle(bundle: BundleInput, { base }: BaseQuery = {}): Promise<Applied> {
    return this.#http.call(Applied, { ...withJson('PUT', '/v1/bundle', bundle), query: { base } });
  }

  /** Sends the source untouched, so that an error names its own lines. */
  applyBundleSource(
    body: string | Buffer,
    format: 'yaml' | 'json',
    { base }: BaseQuery = {},
  ): Promise<Applied> {
    const headers = { 'content-type': `application/${format}` };
    return this.#http.call(Applied, { method: 'PUT', path: '/v1/bundle', query: { base }, headers, body });
  }

  bundle(): Promise<{ version: number; bundle: JsonObject }> {
    return this.#http.get(ActiveBundle, '/v1/bundle');
  }

  putSecret(name: string, secret: SecretRequest): Promise<SecretItem> {
    return this.#http.call(SecretItem, withJson('PUT', route`/v1/secrets/${name}`, secret));
  }

  secrets(paging?: Paging): Listing<SecretItem> {
    return this.#http.list(SecretItem, '/v1/secrets', paging);
  }

  putUser(id: string, user: z.input<typeof UserRequest>): Promise<Reviewed<User>> {
    return this.#http.call(reviewed(User), withJson('PUT', route`/v1/users/${id}`, user));
  }

  user(id: string): Promise<User> {
    return this.#http.get(User, route`/v1/users/${id}`);
  }

  users(paging?: Paging): Listing<User> {
    return this.#http.list(User, '/v1/users', paging);
  }

  putAgent(id: string, agent: z.input<typeof AgentRequest>): Promise<Reviewed<Agent>> {
    return this.#http.call(reviewed(Agent), withJson('PUT', route`/v1/agents/${id}`, agent));
  }

  agent(id: string): Promise<Agent> {
    return this.#http.get(Agent, route`/v1/agents/${id}`);
  }

  agents(paging?: Paging): Listing<Agent> {
    return this.#http.list(Agent, '/v1/agents', paging);
  }

  /** For a workload elsewhere, which has sent its public key. */
  createTask(request: z.input<typeof TaskRequest>): Promise<Reviewed<Grant>> {
    return this.#http.call(reviewed(Grant), withJson('POST', '/v1/tasks', request));
  }

  /** Creates a task for a workload in this process, with a new key. */
  async startTask(terms: TaskTerms): Promise<Handover> {
    const { publicKey, privateKey } = await generateWorkloadKey();
    return Workload.receive(this.url, await this.createTask({ ...terms, key: publicKey }), privateKey);
  }

  /** The task's own grant and every delegation under it. */
  task(id: string): Promise<{ grants: Grant[] }> {
    return this.#http.get(z.object({ grants: z.array(Grant) }), route`/v1/tasks/${id}`);
  }

  tasks(paging?: Paging): Listing<Grant> {
    return this.#http.list(Grant, '/v1/tasks', paging);
  }

  /** In force when this resolves. Its list of effects in flight is complete once it is `settled`. */
  revoke(request: RevocationRequest): Promise<RevocationStatus> {
    return this.#http.call(RevocationStatus, withJson('POST', '/v1/revocations', request));
  }

  revocation(id: string): Promise<RevocationStatus> {
    return this.#http.get(RevocationStatus, route`/v1/revocations/${id}`);
  }

  revocations(paging?: Paging): Listing<RevocationStatus> {
    return this.#http.list(RevocationStatus, '/v1/revocations', paging);
  }

  /** Only a tool's or a connector's revocation can be lifted. */
  async liftRevocation(id: string): Promise<void> {
    await this.#http.call(z.unknown(), { method: 'DELETE', path: route`/v1/revocations/${id}` });
  }

  approval(id: string): Promise<ApprovalItem> {
    return this.#http.get(ApprovalItem, route`/v1/approvals/${id}`);
  }

  approvals(query?: Paging & { status?: ApprovalStatus }): Listing<ApprovalItem> {
    return this.#http.list(ApprovalItem, '/v1/approvals', query);
  }

  /** The fingerprint is that of the effect which the approver was shown. */
  approve(id: string, vote: VoteRequest): Promise<ApprovalItem> {
    return this.#http.call(ApprovalItem, withJson('POST', route`/v1/approvals/${id}/approve`, vote));
  }

  reject(id: string, vote: VoteRequest): Promise<ApprovalItem> {
    return this.#http.call(ApprovalItem, withJson('POST', route`/v1/approvals/${id}/reject`, vote));
  }

  intents(query?: Paging & { state?: State }): Listing<IntentItem> {
    return this.#http.list(IntentItem, '/v1/intents', query);
  }

  reconcile(request: z.input<typeof ReconciliationRequest>): Promise<OutcomeEvent> {
    return this.#http.call(OutcomeEvent, withJson('POST', '/v1/reconciliations', request));
  }

  auditRecord(intentId: string): Promise<AuditRecord> {
    return this.#http.get(AuditRecord, route`/v1/audit/records/${intentId}`);
  }

  /** Newest first. */
  auditRecords(query?: Partial<AuditQuery>): Listing<AuditRecord> {
    return this.#http.list(AuditRecord, '/v1/audit/records', query);
  }

  /** Changes of authority and configuration, newest first. */
  changes(query?: Partial<ChangeQuery>): Listing<Change> {
    return this.#http.list(Change, '/v1/audit/changes', query);
  }
}
