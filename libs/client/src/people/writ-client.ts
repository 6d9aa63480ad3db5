import type { z } from 'zod';
import {
  InvalidInput,
  type AgentRequest,
  type AuditQuery,
  type BaseQuery,
  type BundleInput,
  type ChangeQuery,
  type InboxQuery,
  type IntentQuery,
  type ReconciliationRequest,
  type RevocationRequest,
  type SecretRequest,
  type TaskRequest,
  type UserRequest,
  type VoteRequest,
} from '#contracts';
import { Http } from '../transport/http.js';
import type { Paging } from '../transport/listing.js';
import { withNewKey } from '../workload/workload.js';
import { consents, inbox } from './approvals.js';
import { ledger, reports } from './audit.js';
import { access, directory, groups, mcp } from './authority.js';
import { connections, credentials } from './credentials.js';
import { authzen, bundles, suspensions } from './policy.js';

export type TaskTerms = Omit<z.input<typeof TaskRequest>, 'key'>;

/**
 * Writ's API, as the person whose access token this is. `call`, `list` and `stream` reach every route, and the
 * named methods are shorthands for them. Each may throw WritError or Unreachable.
 */
export class WritClient extends Http {
  constructor({ url, token }: { url: string; token: string }) {
    // fetch would refuse it too, with an error that quotes the token.
    if (!/^[\x21-\x7e]+$/.test(token)) throw new InvalidInput('the access token must be one word of ASCII');
    super(url, { authorization: `Bearer ${token}` });
  }

  /** Approval requests in groups, their attachments, and their cancellation. */
  readonly inbox = inbox(this);
  /** Standing consents and plans. */
  readonly consents = consents(this);
  /** Extensions, elevations, schedules and agents' health. */
  readonly access = access(this);
  /** Recipient groups. */
  readonly groups = groups(this);
  /** Teams, risk signals and bulk stops. */
  readonly directory = directory(this);
  /** Tokens for Writ's own MCP server. */
  readonly mcp = mcp(this);
  /** The bundle's history and proposals. */
  readonly bundles = bundles(this);
  /** MCP tools that their servers have changed. */
  readonly suspensions = suspensions(this);
  /** OpenID AuthZEN, for other enforcement points. */
  readonly authzen = authzen(this);
  /** People's own accounts at downstream systems, and the secrets of OAuth clients. */
  readonly connections = connections(this);
  /** The inventory of stored credentials, and their revocation. */
  readonly credentials = credentials(this);
  /** The audit's Merkle logs, and how long it keeps arguments. */
  readonly ledger = ledger(this);
  /** Alerts, dead letters, exports, statistics and replay. */
  readonly reports = reports(this);

  /**
   * Gives the version that is now active, or the proposal that a second person must confirm.
   * With `base`, it changes nothing unless that version is still active.
   */
  applyBundle = (body: BundleInput, { base }: BaseQuery = {}) =>
    this.call('PUT /v1/bundle', { body, query: { base } });
  /** Sends the source untouched, so that an error names its lines. */
  applyBundleSource = (source: string | Buffer, format: 'yaml' | 'json', { base }: BaseQuery = {}) =>
    this.call('PUT /v1/bundle', {
      body: Buffer.from(source),
      headers: { 'content-type': `application/${format}` },
      query: { base },
    });
  bundle = () => this.call('GET /v1/bundle');

  putSecret = (name: string, body: SecretRequest) => this.call('PUT /v1/secrets/{name}', { name, body });
  secrets = (query?: Paging) => this.list('GET /v1/secrets', { query });

  putUser = (id: string, body: z.input<typeof UserRequest>) => this.call('PUT /v1/users/{id}', { id, body });
  user = (id: string) => this.call('GET /v1/users/{id}', { id });
  users = (query?: Paging) => this.list('GET /v1/users', { query });

  putAgent = (id: string, body: z.input<typeof AgentRequest>) =>
    this.call('PUT /v1/agents/{id}', { id, body });
  agent = (id: string) => this.call('GET /v1/agents/{id}', { id });
  agents = (query?: Paging) => this.list('GET /v1/agents', { query });

  /** For a workload elsewhere, which has sent its public key. */
  createTask = (body: z.input<typeof TaskRequest>) => this.call('POST /v1/tasks', { body });
  /** Creates a task for a workload in this process, with a new key. */
  startTask = (terms: TaskTerms) => withNewKey(this.url, (key) => this.createTask({ ...terms, key }));
  /** The task's own grant and every delegation under it. */
  task = (task: string) => this.call('GET /v1/tasks/{task}', { task });
  tasks = (query?: Paging) => this.list('GET /v1/tasks', { query });

  /** In force when this resolves. Its list of effects in flight is complete once it is `settled`. */
  revoke = (body: RevocationRequest) => this.call('POST /v1/revocations', { body });
  revocation = (id: string) => this.call('GET /v1/revocations/{id}', { id });
  revocations = (query?: Paging) => this.list('GET /v1/revocations', { query });
  /** Only a tool's or a connector's revocation can be lifted. */
  liftRevocation = async (id: string): Promise<void> => {
    await this.call('DELETE /v1/revocations/{id}', { id });
  };

  approval = (id: string) => this.call('GET /v1/approvals/{id}', { id });
  approvals = (query?: Partial<InboxQuery>) => this.inbox.list(query);
  /** The fingerprint is that of the effect which the approver was shown. */
  approve = (id: string, body: VoteRequest) => this.call('POST /v1/approvals/{id}/approve', { id, body });
  reject = (id: string, body: VoteRequest) => this.call('POST /v1/approvals/{id}/reject', { id, body });

  intents = (query?: Partial<IntentQuery>) => this.list('GET /v1/intents', { query });
  reconcile = (body: z.input<typeof ReconciliationRequest>) =>
    this.call('POST /v1/reconciliations', { body });

  auditRecord = (intentId: string) => this.call('GET /v1/audit/records/{intentId}', { intentId });
  /** Newest first. */
  auditRecords = (query?: Partial<AuditQuery>) => this.list('GET /v1/audit/records', { query });
  /** Changes of authority and configuration, newest first. */
  changes = (query?: Partial<ChangeQuery>) => this.list('GET /v1/audit/changes', { query });
}
