import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { constants, runInThisContext } from 'node:vm';

/** One released commit for each format of stored data. */
export const RELEASES = [{ format: 1, commit: '76f06b176b871aad18ae72a04311181a26ecdc01' }];

/** A shallow clone or an unpacked archive lacks it. */
export const isInHistory = (commit) => spawnSync('git', ['cat-file', '-e', commit]).status === 0;

// Node's own loader. Jest's would resolve the release's `#contracts` to today's source.
const importUnmapped = runInThisContext('(url) => import(url)', {
  importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
});

/** Installs and builds a release, once, in the cache that holds Kafka. */
export async function buildRelease(commit) {
  const folder = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'writ', `release-${commit}`);
  const built = join(folder, '.built');
  if (!existsSync(built)) {
    mkdirSync(folder, { recursive: true });
    const input = execFileSync('git', ['archive', commit], { maxBuffer: Infinity });
    execFileSync('tar', ['-x'], { cwd: folder, input });
    execFileSync(process.execPath, ['scripts/prepare.js'], { cwd: folder, encoding: 'utf8' });
    writeFileSync(built, '');
  }
  return {
    entry: join(folder, 'dist/apps/cli/src/main.js'),
    sdk: await importUnmapped(pathToFileURL(join(folder, 'dist/libs/client/src/index.js')).href),
  };
}
