import { open, rm } from 'node:fs/promises';
import { z } from 'zod';
import { Workload, type Handover } from '#client';
import { Grant, messageOf } from '#contracts';
import { PrivateJwk } from '#crypto';
import { readInput } from './input.js';
import { serverUrl } from './server.js';

const GrantFile = z.object({ grant: Grant.pick({ id: true, task: true }), key: PrivateJwk });

/** Saves a new grant with its private key. The file comes first, so that no grant is made whose key is lost. */
export async function saveGrant(path: string, obtain: () => Promise<Handover>): Promise<Grant> {
  const file = await open(path, 'wx', 0o600).catch((error: unknown) => {
    const exists = (error as NodeJS.ErrnoException).code === 'EEXIST';
    throw new Error(
      exists ? `${path} exists already, and may hold a key. Choose another --out.` : messageOf(error),
    );
  });
  try {
    const { grant, key } = await obtain();
    await file.writeFile(`${JSON.stringify({ grant, key }, null, 2)}\n`);
    return grant;
  } catch (error) {
    await rm(path);
    throw error;
  } finally {
    await file.close();
  }
}

export async function loadWorkload(path: string): Promise<Workload> {
  const url = serverUrl();
  const { grant, key } = await readInput(path, GrantFile);
  return new Workload({ url, grant: grant.id, task: grant.task, key });
}
