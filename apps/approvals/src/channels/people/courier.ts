import { Inject, Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { within } from '#async';
import { AuthorityView } from '#authority-log';
import { plansLink, SECOND, type News, type Notice } from '#contracts';
import { Keyring } from '#crypto';
import { Database } from '#database';
import { defaultApprover, isFitToApprove } from '#domain';
import { ENVIRONMENT, type ServiceEnvironment } from '#service';
import { ExposureCopies } from '#stage';
import { PlanRow } from '../../plans/plan.entity.js';
import { RequestRow } from '../../requests/request.entity.js';
import { readRequest, type Request } from '../../requests/request.js';
import type { Channel, PromptMessage, Reader } from '../channel.js';
import { named, summaryOf, type Subject } from '../summary.js';
import { isWaitingFor, maySee } from './addressees.js';
import { newsMessage } from './news.js';
import { nextStep, reminderTimeOf, type Notification, type Open } from './next-step.js';
import * as store from './store.js';

const TIMEOUT = 20 * SECOND;

interface Prompt extends Subject {
  notice: Notice;
  request: Request | undefined;
}

/** One step in a leased mailbox. */
interface Visit {
  channel: Channel;
  mailbox: store.Mailbox;
  reader: Reader;
  all: Map<string, Notice | News>;
  open: Open;
  now: number;
}

/** The lease must outlast the call, even if a channel ignores its signal. */
const inTime = <Value>(call: (timeout: AbortSignal) => Promise<Value>): Promise<Value> =>
  within(TIMEOUT + SECOND, call(AbortSignal.timeout(TIMEOUT)), () => new Error('It did not answer in time.'));

/** Writes each message just before it is sent, from what is true then and what its reader may see. */
@Injectable()
export class Courier {
  constructor(
    @Inject(ENVIRONMENT) private readonly environment: ServiceEnvironment,
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly keyring: Keyring,
    private readonly exposures: ExposureCopies,
  ) {}

  /** Takes the mailbox's next step. The caller holds its lease. If this throws, the step is due again later. */
  async serve(channel: Channel, mailbox: store.Mailbox): Promise<void> {
    const { rows, ...state } = await store.read(this.database, mailbox);
    const step = nextStep(rows, state.open, state.now);
    if (!step) return;
    if (step.action === 'hold') return store.hold(this.database, step.rows, step.until);
    if (step.action === 'drop') return store.remove(this.database, step.rows);
    try {
      // A stale view would write to someone who has just been revoked.
      await this.view.catchUp([mailbox.tenant]);
      const user = this.view.of(mailbox.tenant).user(mailbox.person);
      const reader = user && { tenant: mailbox.tenant, user };
      if (!reader || !channel.reaches(reader)) await store.remove(this.database, step.rows);
      else if (step.action === 'update')
        await this.#update({ channel, mailbox, reader, ...state }, ...step.rows);
      else await this.#send({ channel, mailbox, reader, ...state }, step.rows);
    } catch (error) {
      await store.postpone(this.database, step.rows);
      throw error;
    }
  }

  async #send(visit: Visit, rows: Notification[]): Promise<void> {
    const { channel, mailbox, reader, all, now } = visit;
    const ids = rows.flatMap(({ notices }) => notices);
    const news = all.get(ids[0] ?? '');
    if (news?.kind === 'news') {
      await inTime((timeout) =>
        channel.send(newsMessage(news, this.environment.WRIT_PUBLIC_URL), reader, timeout),
      );
      return store.remove(this.database, rows);
    }

    const authority = this.view.of(reader.tenant);
    const prompts = (await this.#load(visit, ids)).filter((each) =>
      isWaitingFor(reader.user, each, authority, now),
    );
    const isReminder = rows.some(({ step }) => step === 'reminder');
    const message = this.#write(reader, prompts, isReminder);
    if (!message) return store.remove(this.database, rows);
    const receipt = await inTime((timeout) => channel.send(message, reader, timeout));

    const notices = prompts.map(({ notice }) => notice.id);
    // A first message that an outage has made this late is its own reminder.
    const reminders = prompts
      .map(({ notice }) => ({
        ...mailbox,
        step: 'reminder' as const,
        notices: [notice.id],
        dueAt: reminderTimeOf(notice),
      }))
      .filter(({ dueAt }) => !isReminder && dueAt > now && dueAt < Infinity);
    await this.database.transaction(async (tx) => {
      await store.remove(tx, rows);
      const sent = { at: now, notices, isReminder, receipt };
      await store.add(tx, [{ ...mailbox, step: 'sent', notices, sent }, ...reminders]);
    });
  }

  async #update(visit: Visit, row: Notification): Promise<void> {
    const { channel, mailbox, reader, open } = visit;
    const { sent } = row;
    if (sent?.receipt && channel.update) {
      const { receipt, isReminder } = sent;
      const message = this.#write(reader, await this.#load(visit, sent.notices), isReminder);
      if (message) await inTime(async (timeout) => channel.update?.(receipt, message, reader, timeout));
    }
    const notices = row.notices.filter((id) => open.has(id));
    await this.database.transaction(async (tx) => {
      await store.remove(tx, [row]);
      if (notices.length > 0) await store.add(tx, [{ ...mailbox, step: 'sent', notices, sent }]);
      else await store.endHold(tx, mailbox);
    });
  }

  async #load({ all }: Visit, ids: string[]): Promise<Prompt[]> {
    const rows = await this.database.manager.findBy(RequestRow, { id: In(ids) });
    const requests = new Map(rows.map((row) => [row.id, readRequest(row, this.keyring)]));
    const plans = await this.#plansOf(ids.filter((id) => all.get(id)?.kind === 'plan'));
    return ids.flatMap((id) => {
      const [notice, request] = [all.get(id), requests.get(id)];
      if (!notice || notice.kind === 'news') return [];
      // It may have ended since the notice was read.
      const status = request && request.row.status !== 'pending' ? request.row.status : notice.status;
      return { notice: { ...notice, status }, request, plan: plans.get(id) };
    });
  }

  async #plansOf(ids: string[]): Promise<Map<string, Subject['plan']>> {
    if (ids.length === 0) return new Map();
    const rows = await this.database.manager.findBy(PlanRow, { id: In(ids) });
    const exposureOf = await this.exposures.load(rows.map(({ task }) => task));
    return new Map(rows.map(({ id, task, terms }) => [id, { terms, exposure: exposureOf(task) }]));
  }

  #write({ tenant, user }: Reader, prompts: Prompt[], isReminder: boolean): PromptMessage | undefined {
    const { WRIT_PUBLIC_URL: url } = this.environment;
    const authority = this.view.of(tenant);
    const isShown = ({ request, plan }: Subject): boolean =>
      plan
        ? isFitToApprove(user) && defaultApprover(plan.terms, authority) === user.id
        : !!request && maySee(user, request, authority);
    const [first, ...rest] = prompts.map((prompt) => {
      const summary = summaryOf(prompt.notice, isShown(prompt) ? prompt : {}, url);
      return { ...summary, action: named(summary.action, prompt.notice, authority) };
    });
    return first && { type: 'prompts', prompts: [first, ...rest], isReminder, link: plansLink(url) };
  }
}
