import { closeSync, openSync, rmSync } from 'node:fs';
import type { z } from 'zod';
import { SERVICES } from '#contracts';
import { MasterFile, SealingFile, SigningJwk, type Generations } from '#crypto';
import type { DataDirectory } from '../../stack/data-directory.js';
import { keyFile, VoucherFile } from '../../stack/keys.js';

export const KEY_NAMES = [...SERVICES, 'sealing', 'master', 'gateway', 'voucher', 'issuer'] as const;
export type KeyName = (typeof KEY_NAMES)[number];

/** Keys that decrypt. Their previous versions are kept until they are pruned, to read what was encrypted earlier. */
export const DECRYPTING = ['sealing', 'master', 'gateway'] as const;
export type DecryptingKey = (typeof DECRYPTING)[number];

type KeyFile = Generations<{ kid: string }>;

const SCHEMAS: Partial<Record<KeyName, z.ZodType<KeyFile>>> = {
  master: MasterFile,
  gateway: MasterFile,
  sealing: SealingFile,
  voucher: VoucherFile,
};

export function readKeys(directory: DataDirectory, name: KeyName): KeyFile {
  if (!directory.has(keyFile(name))) throw new Error(`${directory.root} has no ${keyFile(name)}.`);
  return directory.read(keyFile(name), SCHEMAS[name] ?? SigningJwk);
}

export function requireKeys(directory: DataDirectory): void {
  if (!directory.has(keyFile('keyring')))
    throw new Error(`${directory.root} has no keys. Name the folder that holds keys/ with --dir.`);
}

/** Runs `change` under a lock file, because two changes at once could lose a key that is already in use. */
export async function withKeyLock(directory: DataDirectory, change: () => Promise<void>): Promise<void> {
  requireKeys(directory);
  const lock = directory.path('keys.lock');
  try {
    closeSync(openSync(lock, 'wx', 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    throw new Error(`Another command is changing these keys. If none is, remove ${lock}.`, { cause: error });
  }
  await change().finally(() => rmSync(lock));
}
