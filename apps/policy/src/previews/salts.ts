import { createHmac } from 'node:crypto';
import { newSalt, salted } from '#crypto';
import type { Transaction } from '#database';
import type { Assessment, SaltOf } from '#domain';

/**
 * Each task's secret, made now if it has none. The update changes nothing, but returns the secret if another replica
 * made it first.
 */
async function secretsOf(tx: Transaction, tasks: string[]): Promise<Map<string, string>> {
  const read = async (sql: string, ...parameters: string[][]) =>
    (await tx.query<{ task: string; secret: string }>(sql, parameters)).map(
      ({ task, secret }) => [task, secret] as const,
    );
  const known = new Map(
    await read('SELECT task, secret FROM policy.task_secrets WHERE task = ANY($1)', tasks),
  );
  const missing = [...new Set(tasks)].filter((task) => !known.has(task)).sort();
  if (missing.length === 0) return known;
  const made = await read(
    `INSERT INTO policy.task_secrets (task, secret) SELECT * FROM unnest($1::uuid[], $2::text[])
     ON CONFLICT (task) DO UPDATE SET secret = task_secrets.secret RETURNING task, secret`,
    missing,
    missing.map(newSalt),
  );
  return new Map([...known, ...made]);
}

interface KeptPreview {
  fingerprint: string;
  salt: string | null;
  live: boolean;
}

/**
 * The salts of fingerprints. Each is derived from a secret of the task, so one effect has one fingerprint on every
 * replica, and one salt tells nothing of another. An erasure deletes the secret, and the task then gets a new one.
 */
export class Salts {
  private constructor(
    private readonly secrets: Map<string, string>,
    private readonly previewed: KeptPreview[],
  ) {}

  /** @param fingerprints those that the calls name, to commit a preview */
  static async load(tx: Transaction, tasks: string[], fingerprints: string[]): Promise<Salts> {
    const previews =
      fingerprints.length === 0
        ? []
        : await tx.query<KeptPreview>(
            'SELECT fingerprint, salt, expires_at > now() AS live FROM policy.previews WHERE fingerprint = ANY($1)',
            [fingerprints],
          );
    return new Salts(await secretsOf(tx, tasks), previews);
  }

  /** Whether the fingerprint has a preview that has not expired. */
  isPreviewed(named: string): boolean {
    return this.previewed.some(({ fingerprint, live }) => fingerprint === named && live);
  }

  /** A call that commits a preview gets that preview's salt, whatever has become of the task's secret. */
  of(task: string, named = ''): SaltOf {
    const secret = this.secrets.get(task) ?? newSalt();
    const kept = this.previewed.find(({ fingerprint }) => fingerprint === named)?.salt;
    return (digest) => {
      if (kept !== undefined && salted(kept ?? undefined, digest) === named) return kept ?? undefined;
      return createHmac('sha256', secret).update(digest).digest('base64url');
    };
  }
}

/** Until it expires, an intent may name the fingerprint, and then gets this salt. */
export async function keepPreview(
  tx: Transaction,
  { fingerprint, fingerprintSalt }: Pick<Assessment, 'fingerprint' | 'fingerprintSalt'>,
  expiresAt: number,
): Promise<void> {
  await tx.query(
    `INSERT INTO policy.previews (fingerprint, salt, expires_at) VALUES ($1, $2, $3)
     ON CONFLICT (fingerprint) DO UPDATE SET expires_at = $3`,
    [fingerprint, fingerprintSalt, new Date(expiresAt)],
  );
}
