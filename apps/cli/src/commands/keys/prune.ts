import { MINUTE } from '#contracts';
import type { DataDirectory } from '../../stack/data-directory.js';
import { writeKey } from '../../stack/keys.js';
import { withKeyLock, readKeys, type DecryptingKey } from './key-files.js';
import { storedCounts } from './stored-counts.js';

/** Long enough for every replica to have stopped using a key, and for what was encrypted to it to have expired. */
const GRACE_MINUTES = 10;

async function requireUnused(directory: DataDirectory, kids: string[]): Promise<void> {
  const counts = await storedCounts(directory);
  if (!counts)
    throw new Error(
      'Only the database can say that a key is unused. Start the stack, or set WRIT_DATABASE_URL.',
    );
  const needed = kids.find((kid) => counts.has(kid));
  if (needed) throw new Error(`Stored values are still under ${needed}. See: writ keys list`);
}

/** Destroys the previous keys, or none of them. */
export function prune(directory: DataDirectory, name: DecryptingKey, now: boolean): Promise<void> {
  return withKeyLock(directory, async () => {
    const { previous = [], ...rest } = readKeys(directory, name);
    if (previous.length === 0) return;
    if (!now && previous.some(({ retiredAt }) => Date.now() - Date.parse(retiredAt) < GRACE_MINUTES * MINUTE))
      throw new Error(`A key was retired less than ${GRACE_MINUTES} minutes ago. Wait, or add --now.`);
    const kids = previous.map(({ key }) => key.kid);
    if (name === 'master') await requireUnused(directory, kids);
    writeKey(directory, name, rest);
  });
}
