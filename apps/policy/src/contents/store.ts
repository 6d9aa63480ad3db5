import { LIMITS, MIB, Problem, type Attachment, type Grant } from '#contracts';
import type { Database, Transaction } from '#database';

interface Address {
  tenant: string;
  digest: string;
}

interface Content extends Address {
  task: string;
  bytes: Buffer;
  keepUntil: string;
}

const PURGE_BATCH = 50;

/** Storing and purging both take this lock, so bytes are never purged while an upload counts on them being there. */
const lockOf = ({ tenant, digest }: Address): string => `content ${tenant} ${digest}`;

async function checkQuota(tx: Transaction, { task, digest, bytes }: Content): Promise<void> {
  const others = await tx.query<{ size: number }>(
    'SELECT size FROM policy.uploads WHERE task = $1 AND digest <> $2',
    [task, digest],
  );
  const total = others.reduce((sum, { size }) => sum + size, bytes.length);
  if (others.length < LIMITS.uploadsPerTask && total <= LIMITS.uploadBytesPerTask) return;
  throw new Problem(
    'limit_exceeded',
    `A task may upload ${LIMITS.uploadsPerTask} contents, of ${LIMITS.uploadBytesPerTask / MIB} MiB in all. Ask the user for a new task.`,
  );
}

/**
 * Keeps the bytes for the task, and returns whether it had not uploaded them before.
 * @throws Problem when the task's quota has no room for them
 */
export async function storeContent(tx: Transaction, content: Content): Promise<boolean> {
  const { tenant, task, digest, bytes, keepUntil } = content;
  await tx.lock([`uploads of ${task}`, lockOf(content)]);
  await checkQuota(tx, content);
  // Damaged bytes are deleted first. Otherwise the insert would keep them, and no upload could repair them.
  await tx.query(
    `DELETE FROM content.contents WHERE tenant = $1 AND digest = $2 AND digest <> 'sha256:' || encode(sha256(bytes), 'hex')`,
    [tenant, digest],
  );
  await tx.query('INSERT INTO content.contents VALUES ($1, $2, $3) ON CONFLICT DO NOTHING', [
    tenant,
    digest,
    bytes,
  ]);
  const added = await tx.query(
    `INSERT INTO policy.uploads (task, digest, tenant, size, keep_until) VALUES ($1, $2, $3, $4, $5)
     ON CONFLICT DO NOTHING RETURNING 1`,
    [task, digest, tenant, bytes.length, keepUntil],
  );
  return added.length > 0;
}

/** Deletes a batch of expired uploads, with the bytes that no other keeps. Returns whether there may be more. */
export function purgeContents(database: Database): Promise<boolean> {
  return database.transaction(async (tx) => {
    const expired = await tx.query<Address>(
      `SELECT tenant, digest FROM policy.uploads WHERE keep_until < now() LIMIT ${PURGE_BATCH}`,
    );
    if (expired.length === 0) return false;
    await tx.lock(expired.map(lockOf));
    const isListed = '(tenant, digest) IN (SELECT * FROM unnest($1::text[], $2::text[]))';
    const listed = [expired.map(({ tenant }) => tenant), expired.map(({ digest }) => digest)];
    await tx.query(`DELETE FROM policy.uploads WHERE ${isListed} AND keep_until < now()`, listed);
    await tx.query(
      `DELETE FROM content.contents WHERE ${isListed}
       AND NOT EXISTS (SELECT FROM policy.uploads WHERE tenant = contents.tenant AND digest = contents.digest)`,
      listed,
    );
    return expired.length === PURGE_BATCH;
  });
}

export type IsStored = (grant: Grant, attachment: Attachment) => boolean;

/** What these tasks have uploaded. A digest from another task counts for nothing, or exposure could be passed on unseen. */
export async function loadStored(tx: Transaction, tasks: string[]): Promise<IsStored> {
  const rows =
    tasks.length === 0
      ? []
      : await tx.query<{ task: string; digest: string; size: number }>(
          'SELECT task, digest, size FROM policy.uploads WHERE task = ANY($1)',
          [tasks],
        );
  const sizes = new Map(rows.map(({ task, digest, size }) => [`${task} ${digest}`, size]));
  return ({ task }, { digest, size }) => sizes.get(`${task} ${digest}`) === size;
}
