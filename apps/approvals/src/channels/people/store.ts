import { DAY, MINUTE, toTime, type News, type Notice } from '#contracts';
import type { Transaction } from '#database';
import { SOON } from '../../lookout.js';
import type { Notification } from './next-step.js';

type Sql = Pick<Transaction, 'query'>;

/** One person on one channel. A replica leases it for each step, so that the steps have one order. */
export interface Mailbox {
  channel: string;
  tenant: string;
  person: string;
}

/** Far longer than a channel may take, so a lease runs out only if its replica has died. */
const LEASE = MINUTE;
const NEWS_LIFETIME = 7 * DAY;
const IN_MAILBOX = '(channel, tenant, person) = ($1, $2, $3)';

const keyOf = ({ channel, tenant, person }: Mailbox): string[] => [channel, tenant, person];
const idsOf = (rows: { id: string }[]): string[] => rows.map(({ id }) => id);
const hasEnded = (notice: Notice | News): boolean => notice.kind !== 'news' && notice.status !== 'pending';
const endOf = (notice: Notice | News): string =>
  notice.kind === 'news' ? toTime(Date.parse(notice.at) + NEWS_LIFETIME) : (notice.expiresAt ?? 'infinity');

/** Returns the notices that open something new. A prompt's first end is final, in whatever order notices arrive. */
export async function saveNotices<Given extends Notice | News>(tx: Sql, notices: Given[]): Promise<Given[]> {
  const distinct = (list: Given[]): Given[] => [
    ...new Map(list.toReversed().map((each) => [each.id, each])).values(),
  ];
  const ended = distinct(notices.filter(hasEnded));
  const opened = distinct(notices.filter((notice) => !hasEnded(notice)));
  const textsOf = (list: Given[]): string[] => list.map((notice) => JSON.stringify(notice));
  if (ended.length > 0) {
    await tx.query(
      `INSERT INTO approvals.notices AS known SELECT *, now(), true FROM unnest($1::uuid[], $2::json[])
       ON CONFLICT (id) DO UPDATE SET notice = excluded.notice, ends_at = now(), is_final = true WHERE NOT known.is_final`,
      [idsOf(ended), textsOf(ended)],
    );
  }
  if (opened.length === 0) return [];
  const fresh = await tx.query<{ id: string }>(
    `INSERT INTO approvals.notices SELECT * FROM unnest($1::uuid[], $2::json[], $3::timestamptz[])
     ON CONFLICT DO NOTHING RETURNING id`,
    [idsOf(opened), textsOf(opened), opened.map(endOf)],
  );
  const ids = new Set(idsOf(fresh));
  return opened.filter(({ id }) => ids.has(id));
}

/**
 * Takes open prompts whose people are due to be chosen again. The pause grows with a prompt's age, so a long wait costs
 * few rounds.
 */
export async function takeToReaddress(tx: Sql, most: number): Promise<Notice[]> {
  const rows = await tx.query<{ notice: Notice }>(
    `WITH taken AS (
       UPDATE approvals.notices
       SET readdress_at = now() + least(greatest((now() - (notice ->> 'at')::timestamptz) / 4, '1 min'), '1 hour')
       WHERE id IN (
         SELECT id FROM approvals.notices WHERE ends_at > now() AND readdress_at <= now() AND notice ->> 'kind' <> 'news'
         ORDER BY readdress_at LIMIT $1 FOR UPDATE SKIP LOCKED)
       RETURNING notice)
     SELECT notice FROM taken`,
    [most],
  );
  return rows.map(({ notice }) => notice);
}

/** Whether a mailbox is owed a message about one of these open prompts, or has had one. */
export async function loadAddressed(tx: Sql, notices: Notice[]) {
  const rows = await tx.query<Mailbox & { id: string }>(
    'SELECT channel, tenant, person, unnest(notices) AS id FROM approvals.notifications WHERE notices && $1::uuid[]',
    [idsOf(notices)],
  );
  const textOf = (mailbox: Mailbox, id: string): string => JSON.stringify([...keyOf(mailbox), id]);
  const known = new Set(rows.map((row) => textOf(row, row.id)));
  return (mailbox: Mailbox, id: string): boolean => known.has(textOf(mailbox, id));
}

/** A row with no `dueAt` is due at once. */
export async function add(
  tx: Sql,
  rows: (Mailbox &
    Pick<Notification, 'step' | 'notices'> & { sent?: Notification['sent']; dueAt?: number })[],
): Promise<void> {
  if (rows.length === 0) return;
  await tx.query(
    `INSERT INTO approvals.notifications (channel, tenant, person, step, notices, sent, due_at)
     SELECT channel, tenant, person, step, notices, sent, coalesce(to_timestamp("dueAt" / 1000), now())
     FROM json_to_recordset($1::json)
       AS (channel text, tenant text, person text, step text, notices uuid[], sent json, "dueAt" float8)`,
    [JSON.stringify(rows)],
  );
}

/** A message that was sent is due when one of its prompts ends. */
const isDueBy = (time: string): string => `
  due_at <= ${time} AND (step <> 'sent' OR cardinality(owed.notices) >
    (SELECT count(*) FROM approvals.notices known WHERE known.id = ANY(owed.notices) AND ends_at > ${time}))`;

export const DUE_SOON = `SELECT FROM approvals.notifications owed WHERE ${isDueBy(SOON)}`;

/** Leases mailboxes in which something is due. Tenants are served in rotation, so one's backlog holds up no other. */
export function lease(database: Sql, channel: string, most: number): Promise<Mailbox[]> {
  return database.query(
    `WITH due AS (
       SELECT tenant, person, row_number() OVER (PARTITION BY tenant ORDER BY min(due_at)) AS place, min(due_at) AS since
       FROM approvals.notifications owed LEFT JOIN approvals.leases USING (channel, tenant, person)
       WHERE channel = $1 AND (held_until IS NULL OR held_until <= now()) AND ${isDueBy('now()')}
       GROUP BY tenant, person ORDER BY place, since LIMIT $2)
     INSERT INTO approvals.leases AS held
     SELECT $1, tenant, person, now() + $3 * interval '1 ms' FROM due ORDER BY tenant, person
     ON CONFLICT (channel, tenant, person) DO UPDATE SET held_until = excluded.held_until WHERE held.held_until <= now()
     RETURNING channel, tenant, person`,
    [channel, most, LEASE],
  );
}

export async function release(database: Sql, mailbox: Mailbox): Promise<void> {
  await database.query(`DELETE FROM approvals.leases WHERE ${IN_MAILBOX}`, keyOf(mailbox));
}

/** A mailbox's rows, and their notices with the status that each has by the database's clock. */
export async function read(database: Sql, mailbox: Mailbox) {
  const rows = await database.query<Notification & { now: number }>(
    `SELECT id, step, notices, sent, floor(extract(epoch FROM due_at) * 1000)::float8 AS "dueAt",
       floor(extract(epoch FROM now()) * 1000)::float8 AS now
     FROM approvals.notifications WHERE ${IN_MAILBOX} ORDER BY due_at`,
    keyOf(mailbox),
  );
  const stored = await database.query<{ notice: Notice | News; isOpen: boolean }>(
    'SELECT notice, ends_at > now() AS "isOpen" FROM approvals.notices WHERE id = ANY($1)',
    [rows.flatMap(({ notices, sent }) => sent?.notices ?? notices)],
  );
  const current = stored.map(({ notice, isOpen }): Notice | News =>
    isOpen || notice.kind === 'news' || hasEnded(notice) ? notice : { ...notice, status: 'expired' },
  );
  return {
    rows,
    now: rows[0]?.now ?? 0,
    all: new Map(current.map((notice) => [notice.id, notice])),
    open: new Map(stored.flatMap(({ notice, isOpen }) => (isOpen ? [[notice.id, notice] as const] : []))),
  };
}

export async function remove(database: Sql, rows: Notification[]): Promise<void> {
  await database.query('DELETE FROM approvals.notifications WHERE id = ANY($1)', [idsOf(rows)]);
}

export async function hold(database: Sql, rows: Notification[], until: number): Promise<void> {
  await database.query('UPDATE approvals.notifications SET due_at = $2 WHERE id = ANY($1)', [
    idsOf(rows),
    toTime(until),
  ]);
}

/** Makes what was held for a digest due again. */
export async function endHold(database: Sql, mailbox: Mailbox): Promise<void> {
  await database.query(
    `UPDATE approvals.notifications SET due_at = now() WHERE ${IN_MAILBOX} AND step = 'first' AND tries = 0`,
    keyOf(mailbox),
  );
}

/** The pause doubles from two seconds, and stops at a minute because a request may have only a few. */
export async function postpone(database: Sql, rows: Notification[]): Promise<void> {
  await database.query(
    `UPDATE approvals.notifications
     SET tries = tries + 1, due_at = now() + least(2 * 2 ^ least(tries, 5), 60) * interval '1 s' WHERE id = ANY($1)`,
    [idsOf(rows)],
  );
}
