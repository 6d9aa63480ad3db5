import { Inject, Injectable } from '@nestjs/common';
import { toMilliseconds, type PromptQuotas, type Requirement } from '#contracts';
import { Backlog, type Transaction } from '#database';
import { defaultApprover, type Authority } from '#domain';
import { ENVIRONMENT, type ServiceEnvironment } from '#service';

/** Counts the requests and plans of one task, or for one approver, against the bundle's cap. */
export interface Counter {
  key: string;
  name: string;
  cap: PromptQuotas['perTask'];
}

interface Usage {
  pending: number;
  recent: number;
}

/** A role counts as one approver for each principal, so that one user cannot fill its queue for the others. */
export function countersFor(
  about: { tenant: string; task: string; principal: string },
  requirements: Pick<Requirement, 'role'>[],
  authority: Authority,
): Counter[] {
  const { perTask, perApprover } = authority.catalog.bundle.approvals;
  const { tenant, task, principal } = about;
  const approvers = [...new Set(requirements.map(({ role }) => role))].map((role) => {
    const user = `the user ${defaultApprover(about, authority)}`;
    return role === undefined
      ? { key: user, name: user }
      : { key: `the role ${role}\n${principal}`, name: `the role ${role}, for ${principal},` };
  });
  return [
    { key: `asking/${tenant}/task ${task}`, name: 'this task', cap: perTask },
    ...approvers.map(({ key, name }) => ({ key: `asking/${tenant}/${key}`, name, cap: perApprover })),
  ];
}

const pendingIn = (table: string): string =>
  `(SELECT count(*) FROM approvals.${table} WHERE tenant = key AND status = 'pending')`;

/** The operator's cap on the requests and plans that wait in one tenant. */
@Injectable()
export class PromptBacklog extends Backlog {
  constructor(@Inject(ENVIRONMENT) environment: ServiceEnvironment) {
    super(environment.WRIT_MAX_PENDING_PER_TENANT, `${pendingIn('requests')} + ${pendingIn('plans')}`);
  }
}

const tooManyWaiting = (name: string, limit: number): string =>
  `Nobody was asked: ${name} is at its limit of ${limit} waiting for approval. Wait for an answer, or cancel one.`;

/**
 * Limits how often people are asked. The table `askings` has a row for each prompt and counter.
 * The counts are exact while the transaction holds the lock of each counter's key.
 */
export class PromptQuota {
  readonly #added: { id: string; counter: string; openUntil: Date }[] = [];

  private constructor(
    private readonly tx: Transaction,
    private readonly backlog: PromptBacklog,
    private readonly usage: Map<string, Usage>,
    private readonly now: number,
  ) {}

  /** @param prompts the tenant and the counters of each prompt that may be opened */
  static async load(
    tx: Transaction,
    backlog: PromptBacklog,
    prompts: { tenant: string; counters: Counter[] }[],
    now: number,
  ): Promise<PromptQuota> {
    await backlog.expect(
      tx,
      prompts.map(({ tenant }) => tenant),
    );
    const since = new Map(
      prompts
        .flatMap(({ counters }) => counters)
        .map(({ key, cap }) => [key, new Date(now - toMilliseconds(cap.rate.per))]),
    );
    const rows = await tx.query<Usage & { key: string }>(
      `SELECT key,
         (SELECT count(*)::int FROM approvals.askings WHERE counter = key AND open_until > $3) AS pending,
         (SELECT count(*)::int FROM approvals.askings WHERE counter = key AND asked_at > since) AS recent
       FROM unnest($1::text[], $2::timestamptz[]) AS given (key, since)`,
      [[...since.keys()], [...since.values()], new Date(now)],
    );
    return new PromptQuota(tx, backlog, new Map(rows.map((row) => [row.key, row])), now);
  }

  /** Counts one more request or plan. If that would be too many, it counts nothing, and says why. */
  take(
    { id, tenant, expiresAt }: { id: string; tenant: string; expiresAt: Date },
    counters: Counter[],
  ): string | undefined {
    if (this.backlog.isFull(tenant)) return tooManyWaiting('the tenant', this.backlog.limit);
    for (const { key, name, cap } of counters) {
      const { pending, recent } = this.#usageOf(key);
      if (pending >= cap.pending) return tooManyWaiting(name, cap.pending);
      if (recent >= cap.rate.calls) {
        return `Nobody was asked: ${name} is at its limit of ${cap.rate.calls} requests for approval per ${cap.rate.per}. Try later.`;
      }
    }
    this.backlog.add(tenant);
    for (const { key } of counters) {
      const { pending, recent } = this.#usageOf(key);
      this.usage.set(key, { pending: pending + 1, recent: recent + 1 });
      this.#added.push({ id, counter: key, openUntil: expiresAt });
    }
    return undefined;
  }

  async save(): Promise<void> {
    if (this.#added.length === 0) return;
    await this.tx.query(
      `INSERT INTO approvals.askings (id, counter, open_until, asked_at)
       SELECT *, $4::timestamptz FROM unnest($1::uuid[], $2::text[], $3::timestamptz[])`,
      [
        ...(['id', 'counter', 'openUntil'] as const).map((field) => this.#added.map((row) => row[field])),
        new Date(this.now),
      ],
    );
  }

  #usageOf(key: string): Usage {
    return this.usage.get(key) ?? { pending: 0, recent: 0 };
  }
}

/** Frees a closed prompt's place among those that wait. It still counts towards the rate, or asking and cancelling would be free. */
export async function releaseQuota(tx: Transaction, id: string): Promise<void> {
  await tx.query('UPDATE approvals.askings SET open_until = NULL WHERE id = $1', [id]);
}
