import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import type { DataDirectory } from '../data-directory.js';

const DEBIAN = '/usr/lib/postgresql';
const VERSION_FILE = 'postgres/data/PG_VERSION';

/** What a program prints, or nothing if it cannot be run. */
const outputOf = (command: string, ...args: string[]): Promise<string> =>
  promisify(execFile)(command, args).then(
    ({ stdout }) => stdout.trim(),
    () => '',
  );

/** The folder of PostgreSQL's programs. It prefers the version that made this directory's data. */
export async function findPostgres(directory: DataDirectory): Promise<string | undefined> {
  const onPath = await which('initdb', { nothrow: true });
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = [
    onPath ? dirname(realpathSync(onPath)) : '',
    await outputOf('pg_config', '--bindir'),
    ...versions.map((version) => join(DEBIAN, version, 'bin')),
  ].filter((folder) => folder && ['initdb', 'postgres'].every((name) => existsSync(join(folder, name))));

  if (directory.has(VERSION_FILE)) {
    const made = readFileSync(directory.path(VERSION_FILE), 'utf8').trim();
    for (const folder of folders) {
      if (/\d+/.exec(await outputOf(join(folder, 'postgres'), '--version'))?.[0] === made) return folder;
    }
  }
  return folders[0];
}

/** PostgreSQL refuses to run as root, so root runs it as someone else. */
export async function unprivilegedUser(): Promise<{ uid: number; gid: number } | undefined> {
  if (process.getuid?.() !== 0) return undefined;
  for (const name of ['postgres', 'nobody']) {
    const [uid, gid] = await Promise.all([outputOf('id', '-u', name), outputOf('id', '-g', name)]);
    if (uid && gid) return { uid: Number(uid), gid: Number(gid) };
  }
  throw new Error('PostgreSQL cannot run as root, and there is no user postgres or nobody to run it as.');
}
