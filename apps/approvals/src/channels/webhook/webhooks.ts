import { randomUUID } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import { DAY, SECOND, type Notice } from '#contracts';
import { Signer } from '#crypto';
import { Database, type Transaction } from '#database';
import { ENVIRONMENT, Lifecycle, Log, type ServiceEnvironment } from '#service';
import { Lookout, SOON } from '../../lookout.js';
import { DeliveryRow } from '../delivery.entity.js';
import { postsOf, send, type Post } from './post.js';

const TIMEOUT = 5 * SECOND;
const SENDS = 200;

type Due = DeliveryRow & { message: Post };

// Claiming a row already sets its next try, so a replica that dies loses nothing.
// Tenants are served in rotation, ten messages each at most, so one tenant's backlog does not hold up the others.
const CLAIM = `
  WITH expired AS (DELETE FROM approvals.deliveries WHERE expires_at <= now()),
  due AS (
    SELECT id, row_number() OVER (PARTITION BY tenant ORDER BY due_at) AS place FROM approvals.deliveries
    WHERE due_at <= now() AND expires_at > now())
  UPDATE approvals.deliveries SET tries = tries + 1, due_at = now() + least(6 * 2 ^ least(tries, 7), 600) * interval '1 s'
  WHERE id IN (SELECT id FROM due WHERE place <= 10 ORDER BY place LIMIT $1) AND due_at <= now() RETURNING *`;
const DUE_SOON = `SELECT FROM approvals.deliveries WHERE due_at <= ${SOON}`;

/** Tells the bundle's webhooks of each prompt that opens, at least once. They are programs, and get no digests. */
@Injectable()
export class Webhooks {
  readonly #sending = new Set<Promise<void>>();
  readonly #lookout: Lookout;

  constructor(
    @Inject(ENVIRONMENT) private readonly environment: ServiceEnvironment,
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly signer: Signer,
    private readonly log: Log,
    lifecycle: Lifecycle,
  ) {
    this.#lookout = new Lookout(database, lifecycle, DUE_SOON);
    lifecycle.every(SECOND, () => this.#sendDue());
    lifecycle.drainWith(() => Promise.all(this.#sending));
  }

  async enqueue(tx: Transaction, notices: Notice[]): Promise<void> {
    const rows = notices.flatMap((notice) => {
      const { tenant, at, expiresAt = Date.parse(at) + DAY } = notice;
      const { webhooks } = this.view.of(tenant).catalog.bundle;
      const schedule = { tries: 0, dueAt: new Date(at), expiresAt: new Date(expiresAt) };
      const posts = postsOf(notice, webhooks, this.signer, this.environment.WRIT_PUBLIC_URL);
      return posts.map((message) => ({ id: randomUUID(), tenant, channel: 'webhook', message, ...schedule }));
    });
    if (rows.length > 0) this.#lookout.expect();
    await tx.writeAll(DeliveryRow, rows);
  }

  async #sendDue(): Promise<void> {
    if (this.#lookout.isQuiet) return;
    for (const row of await this.database.query<Due>(CLAIM, [SENDS - this.#sending.size])) {
      const sent = this.#send(row).finally(() => this.#sending.delete(sent));
      this.#sending.add(sent);
    }
  }

  async #send({ id, channel, tenant, message, tries }: Due): Promise<void> {
    try {
      await send(message, AbortSignal.timeout(TIMEOUT));
      await this.database.query('DELETE FROM approvals.deliveries WHERE id = $1', [id]);
    } catch {
      // The error is not logged, because it may quote the webhook's address, which can be a secret.
      this.log.warn('a notice was not taken, and will be tried again', { channel, tenant, tries });
    }
  }
}
