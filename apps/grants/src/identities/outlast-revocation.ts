import { setTimeout } from 'node:timers/promises';
import { SECOND, type User } from '#contracts';

/**
 * Tokens give their time in whole seconds, so one from the second of a revocation counts as revoked. Enabling a user
 * waits that second out, and their next sign-in then works.
 */
export async function outlastRevocation({ active, revokedAt }: User): Promise<void> {
  if (!active || revokedAt === undefined) return;
  const left = Date.parse(revokedAt) + SECOND - Date.now();
  if (left > 0) await setTimeout(Math.min(left, SECOND));
}
