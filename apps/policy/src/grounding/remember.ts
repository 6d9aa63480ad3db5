import { createHmac } from 'node:crypto';
import { groupBy } from '#async';
import type { AuthorityView } from '#authority-log';
import type { Effect, Grant, Result } from '#contracts';
import { newSalt } from '#crypto';
import type { Transaction } from '#database';
import { chainOf, hasTargets, phrasesIn, vouchedIn } from '#domain';
import { addPhrases, type TextFilter } from './text-filter.js';

/** Past this many keys a task takes no more, so a later value asks. A mail address has two. */
const MOST_VOUCHED = 50_000;
/** Past this many, a task forgets its oldest text. */
const MOST_FILTERS = 32;

/** A result, as a grant's workload gets it. */
export interface Release {
  intentId: string;
  grant: string;
  tool: string;
  result: Result;
  /** Only if the call succeeded, and was this task's own. Otherwise the result vouches for nothing. */
  effect?: Effect | undefined;
}

interface Evidence {
  intentId: string;
  task: string;
  expiresAt: string;
  tool: string;
  keys: string[];
  phrases: Set<string>;
}

export const digestOfKey = (secret: string, key: string): string =>
  createHmac('sha256', secret).update(key).digest('base64url');

const usesTargets = (grant: Grant | undefined, view: AuthorityView): boolean =>
  grant !== undefined && view.of(grant.tenant).catalog.bundle.tools.some(hasTargets);

function evidenceOf({ intentId, grant: id, tool, result, effect }: Release, view: AuthorityView): Evidence[] {
  const grant = view.grant(id);
  if (!grant) return [];
  const { task, tenant } = grant;
  const authority = view.of(tenant);
  const called = authority.catalog.tool(tool);
  const keys =
    effect && called?.version === effect.toolVersion ? vouchedIn(called.definition, effect, result) : [];
  const phrases = phrasesIn(result);
  const { expiresAt } = chainOf(grant, authority).find((each) => each.task === task) ?? grant;
  return keys.length + phrases.size > 0 ? [{ intentId, task, expiresAt, tool, keys, phrases }] : [];
}

function keepVouched(tx: Transaction, task: string, secret: string, room: number, all: Evidence[]) {
  const vouched = all.flatMap(({ tool, keys }) => keys.map((key) => ({ tool, key })));
  if (vouched.length === 0 || room <= 0) return;
  tx.send(
    `WITH added AS (
       INSERT INTO policy.vouched (task, digest, tool)
       SELECT $1, digest, tool FROM unnest($2::text[], $3::text[]) AS given (digest, tool)
       WHERE NOT EXISTS (SELECT FROM policy.vouched known WHERE known.task = $1 AND known.digest = given.digest OFFSET 0)
       LIMIT $4 ON CONFLICT DO NOTHING RETURNING 1)
     UPDATE policy.memories SET vouched = vouched + (SELECT count(*) FROM added) WHERE task = $1`,
    [task, vouched.map(({ key }) => digestOfKey(secret, key)), vouched.map(({ tool }) => tool), room],
  );
}

async function keepText(tx: Transaction, task: string, secret: string, tool: string, phrases: string[]) {
  if (phrases.length === 0) return;
  const [latest] = await tx.query<TextFilter>(
    `SELECT id, tool, phrases, bits FROM policy.text_filters WHERE task = $1 AND tool = $2
     ORDER BY written_at DESC LIMIT 1`,
    [task, tool],
  );
  const changed = addPhrases(latest, tool, secret, phrases);
  for (const filter of changed) {
    tx.send(
      `INSERT INTO policy.text_filters (task, id, tool, phrases, bits) VALUES ($1, $2, $3, $4, $5)
       ON CONFLICT (task, id) DO UPDATE SET phrases = $4, bits = $5, written_at = clock_timestamp()`,
      [task, filter.id, tool, filter.phrases, filter.bits],
    );
  }
  if (changed.every((filter) => filter === latest)) return;
  tx.send(
    `DELETE FROM policy.text_filters WHERE task = $1 AND id IN (
       SELECT id FROM policy.text_filters WHERE task = $1 ORDER BY written_at DESC OFFSET $2)`,
    [task, MOST_FILTERS],
  );
}

async function keepAll(tx: Transaction, task: string, all: Evidence[]): Promise<void> {
  // The update changes nothing. It locks the task's memory, against other replicas and against an erasure.
  const [memory] = await tx.query<{ secret: string; vouched: number }>(
    `INSERT INTO policy.memories (task, secret, expires_at) VALUES ($1, $2, $3)
     ON CONFLICT (task) DO UPDATE SET secret = memories.secret RETURNING secret, vouched`,
    [task, newSalt(), all[0]?.expiresAt],
  );
  if (!memory) return;
  keepVouched(tx, task, memory.secret, MOST_VOUCHED - memory.vouched, all);
  for (const [tool, said] of groupBy(all, (each) => each.tool)) {
    const phrases = said.flatMap((each) => [...each.phrases]);
    await keepText(tx, task, memory.secret, tool, phrases);
  }
}

/** Call it in the transaction that releases the results, so that none reaches an agent before its evidence is stored. */
export async function remember(tx: Transaction, view: AuthorityView, releases: Release[]): Promise<void> {
  const evidence = releases
    .filter(({ grant }) => usesTargets(view.grant(grant), view))
    .flatMap((release) => evidenceOf(release, view));
  if (evidence.length === 0) return;
  // Audit can erase an intent before its result arrives here.
  const erased = await tx.query<{ id: string }>(
    'SELECT id FROM policy.intents WHERE id = ANY($1) AND is_erasable',
    [evidence.map(({ intentId }) => intentId)],
  );
  const kept = evidence
    .filter(({ intentId }) => !erased.some(({ id }) => id === intentId))
    .sort((a, b) => a.task.localeCompare(b.task));
  await Promise.all(
    Array.from(
      groupBy(kept, ({ task }) => task),
      ([task, all]) => keepAll(tx, task, all),
    ),
  );
}
