import { toMilliseconds, type AskingLimits, type Requirement } from '#contracts';
import type { Transaction } from '#database';
import { defaultApprover, type Authority } from '#domain';

/** One task's or one approver's share of attention. */
export interface Counter {
  key: string;
  name: string;
  cap: AskingLimits['perTask'];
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

/** How much people have been asked. It is exact while the transaction holds the lock of each counter's key. */
export class Askings {
  readonly #added: { id: string; counter: string; openUntil: Date }[] = [];

  private constructor(
    private readonly tx: Transaction,
    private readonly usage: Map<string, Usage>,
    private readonly now: number,
  ) {}

  static async load(tx: Transaction, counters: Counter[], now: number): Promise<Askings> {
    const since = new Map(
      counters.map(({ key, cap }) => [key, new Date(now - toMilliseconds(cap.rate.per))]),
    );
    const rows = await tx.query<Usage & { key: string }>(
      `SELECT key,
         (SELECT count(*)::int FROM approvals.askings WHERE counter = key AND open_until > $3) AS pending,
         (SELECT count(*)::int FROM approvals.askings WHERE counter = key AND asked_at > since) AS recent
       FROM unnest($1::text[], $2::timestamptz[]) AS given (key, since)`,
      [[...since.keys()], [...since.values()], new Date(now)],
    );
    return new Askings(tx, new Map(rows.map((row) => [row.key, row])), now);
  }

  /** Counts one more request or plan. If that would be too many, it counts nothing, and says why. */
  ask(id: string, counters: Counter[], openUntil: Date): string | undefined {
    for (const { key, name, cap } of counters) {
      const { pending, recent } = this.#usageOf(key);
      if (pending >= cap.pending) {
        return `Nobody was asked: ${name} is at its limit of ${cap.pending} waiting for approval. Wait for an answer, or cancel one.`;
      }
      if (recent >= cap.rate.calls) {
        return `Nobody was asked: ${name} is at its limit of ${cap.rate.calls} requests for approval per ${cap.rate.per}. Try later.`;
      }
    }
    for (const { key } of counters) {
      const { pending, recent } = this.#usageOf(key);
      this.usage.set(key, { pending: pending + 1, recent: recent + 1 });
      this.#added.push({ id, counter: key, openUntil });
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

/** It no longer waits. It still counts towards the rate, or asking and cancelling would cost nothing. */
export async function stopAsking(tx: Transaction, id: string): Promise<void> {
  await tx.query('UPDATE approvals.askings SET open_until = NULL WHERE id = $1', [id]);
}
