import { Jwks } from '#contracts';
import { table } from '../../output/terminal.js';
import type { DataDirectory } from '../../stack/data-directory.js';
import { keyFile } from '../../stack/keys.js';
import { KEY_NAMES, readKeys, requireKeys, type KeyName } from './key-files.js';

interface Listed {
  name: KeyName;
  kid: string;
  /** `elsewhere` is a master key that is not in the file, such as a transit engine's. */
  state: 'active' | 'next' | 'previous' | 'retired' | 'elsewhere';
  /** Stored values under a master key. */
  values?: number | undefined;
}

function keysOf(directory: DataDirectory, name: KeyName, counts?: Map<string, number>): Listed[] {
  const { kid, next, previous = [] } = readKeys(directory, name);
  const states = new Map<string, Listed['state']>([[kid, 'active']]);
  if (next) states.set(next.kid, 'next');
  for (const { key } of previous) states.set(key.kid, 'previous');
  for (const key of directory.read(keyFile('keyring'), Jwks).keys) {
    if ((key.use === 'enc' ? 'sealing' : key.service) === name && !states.has(key.kid))
      states.set(key.kid, 'retired');
  }
  for (const other of counts?.keys() ?? []) if (!states.has(other)) states.set(other, 'elsewhere');
  return Array.from(states, ([kid, state]) => ({
    name,
    kid,
    state,
    values: counts && (counts.get(kid) ?? 0),
  }));
}

export function printKeys(
  directory: DataDirectory,
  {
    names = KEY_NAMES.filter((name) => directory.has(keyFile(name))),
    counts,
    json,
  }: { names?: readonly KeyName[]; counts?: Map<string, number>; json?: boolean },
): void {
  requireKeys(directory);
  const keys = names.flatMap((name) => keysOf(directory, name, name === 'master' ? counts : undefined));
  const rows = keys.map(({ name, state, kid, values }) => [name, state, kid, String(values ?? '')]);
  const heading = ['NAME', 'STATE', 'KID', counts ? 'VALUES' : ''];
  console.log(json ? JSON.stringify(keys, null, 2) : table([heading, ...rows]).join('\n'));
}
