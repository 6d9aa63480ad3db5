import { Inject, Injectable } from '@nestjs/common';
import type { Loop } from '#async';
import { AuthorityView } from '#authority-log';
import { messageOf, SECOND, type News, type Notice } from '#contracts';
import { Database, type Transaction } from '#database';
import { Lifecycle, Log } from '#service';
import { Lookout } from '../../lookout.js';
import type { Channel } from '../channel.js';
import { ALL_CHANNELS } from '../channels.js';
import { addresseesOf } from './addressees.js';
import { Courier } from './courier.js';
import {
  add,
  DUE_SOON,
  lease,
  loadAddressed,
  release,
  saveNotices,
  takeToReaddress,
  type Mailbox,
} from './store.js';

/** How many people a replica writes to at once, through each channel. Mail servers limit a client's connections. */
const SLOTS = 10;
const BATCH = 100;

/** Reaches people through every channel. A message is sent twice only if it is unknown whether the first try arrived. */
@Injectable()
export class Notifications {
  readonly #lookout: Lookout;

  constructor(
    @Inject(ALL_CHANNELS) private readonly channels: Channel[],
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly courier: Courier,
    private readonly log: Log,
    lifecycle: Lifecycle,
  ) {
    // Each channel has its own loop and its own slots, so one that hangs delays no other.
    for (const channel of channels) {
      const serving = new Set<Promise<void>>();
      const loop: Loop = lifecycle.every(SECOND, async () => {
        if (this.#lookout.isQuiet) return;
        for (const mailbox of await lease(database, channel.name, SLOTS - serving.size)) {
          const served = this.#serve(channel, mailbox, loop).finally(() => serving.delete(served));
          serving.add(served);
        }
      });
      lifecycle.drainWith(() => Promise.all(serving));
    }
    this.#lookout = new Lookout(database, lifecycle, DUE_SOON);
    lifecycle.every(10 * SECOND, () => database.transaction((tx) => this.#readdress(tx)));
  }

  /** It may be given the same notice twice. */
  async enqueue(tx: Transaction, notices: (Notice | News)[]): Promise<void> {
    this.#lookout.expect();
    const opened = await saveNotices(tx, notices);
    await add(
      tx,
      opened.flatMap((notice) => this.#owedFor(notice)),
    );
  }

  /** Adds those who have gained a role, a permission or an address since a prompt opened. True if more may be due. */
  async #readdress(tx: Transaction): Promise<boolean> {
    const notices = await takeToReaddress(tx, BATCH);
    if (notices.length === 0) return false;
    this.#lookout.expect();
    const isAddressed = await loadAddressed(tx, notices);
    await add(
      tx,
      notices.flatMap((notice) => this.#owedFor(notice).filter((row) => !isAddressed(row, notice.id))),
    );
    return notices.length === BATCH;
  }

  #owedFor(notice: Notice | News) {
    const { tenant, id } = notice;
    const authority = this.view.of(tenant);
    const users =
      notice.kind === 'news' ? [authority.user(notice.user) ?? []].flat() : addresseesOf(notice, authority);
    const step = notice.kind === 'news' ? ('news' as const) : ('first' as const);
    return users.flatMap((user) =>
      this.channels
        .filter((channel) => channel.reaches({ tenant, user }))
        .map(({ name }) => ({ channel: name, tenant, person: user.id, step, notices: [id] })),
    );
  }

  async #serve(channel: Channel, mailbox: Mailbox, loop: Loop): Promise<void> {
    try {
      await this.courier.serve(channel, mailbox).finally(() => release(this.database, mailbox));
      loop.wake();
    } catch (error) {
      this.log.warn('a message was not taken, and will be tried again', {
        ...mailbox,
        why: messageOf(error),
      });
    }
  }
}
