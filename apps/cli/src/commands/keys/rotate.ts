import { setTimeout } from 'node:timers/promises';
import { InvalidInput, SECOND, SERVICES, toTime } from '#contracts';
import { generateKey, generateMasterKey, NamedJwk, vouchFor } from '#crypto';
import type { DataDirectory } from '../../stack/data-directory.js';
import { keyFile, publishKeys, VoucherFile, writeKey } from '../../stack/keys.js';
import { withKeyLock, DECRYPTING, readKeys, type KeyName } from './key-files.js';

export type Step = 'prepare' | 'activate';

/** Time for running services to take up their new keys, with a margin in case the broker's clock is ahead. */
const HANDOVER = 2 * SECOND;

const isIn = (names: readonly KeyName[], name: KeyName): boolean => names.includes(name);

async function generate(directory: DataDirectory, name: KeyName): Promise<object> {
  if (name === 'master' || name === 'gateway') return generateMasterKey();
  if (name === 'sealing') return generateKey('X25519');
  const key = await generateKey();
  if (!isIn(SERVICES, name)) return key;
  return { ...key, voucher: vouchFor(key.kid, directory.read(keyFile('voucher'), NamedJwk)) };
}

/** Lets readers have the next key before anything uses it. A key that is already prepared stays. */
async function prepare(directory: DataDirectory, name: KeyName): Promise<void> {
  const file = readKeys(directory, name);
  if (!file.next) writeKey(directory, name, { ...file, next: await generate(directory, name) });
}

/** Makes the prepared key the active one. The old key is kept if it decrypts; for a signing key the keyring suffices. */
function activate(directory: DataDirectory, name: KeyName): void {
  const { next, previous = [], ...key } = readKeys(directory, name);
  const kept = { previous: [...previous, { key, retiredAt: toTime(Date.now()) }] };
  const replaces = name === 'voucher' ? directory.read(keyFile(name), VoucherFile).x : undefined;
  writeKey(directory, name, { ...next, replaces, ...(isIn(DECRYPTING, name) ? kept : {}) });
}

/** Takes one step or both. Each write leaves files that a service can run on, so a crash does no harm. */
export function rotate(directory: DataDirectory, names: KeyName[], step?: Step): Promise<void> {
  return withKeyLock(directory, async () => {
    if (step !== 'activate') for (const name of names) await prepare(directory, name);
    const unprepared = names.filter((name) => !readKeys(directory, name).next);
    if (unprepared.length > 0)
      throw new InvalidInput(
        `No next key is prepared for ${unprepared.join(', ')}. Use --step prepare first.`,
      );
    publishKeys(directory);
    if (step === 'prepare') return;
    for (const name of names) activate(directory, name);
    if (names.some((name) => isIn(SERVICES, name))) await setTimeout(HANDOVER);
    publishKeys(directory);
  });
}
