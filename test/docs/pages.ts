import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { promisify } from 'node:util';

export const filesIn = (folder: string, ending: string): string[] =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name));

/** A page's `sh` blocks, which tests run. What needs the reader's own machines is in `console` blocks. */
export function blocksOf(page: string): { heading: string; commands: string }[] {
  let heading = '';
  const parts = readFileSync(page, 'utf8').matchAll(/^#+ ([^\n]*)|^ *```(\w*)\n(.*?)```/gms);
  return Array.from(parts).flatMap(([, title, language, commands]) => {
    heading = title ?? heading;
    return language === 'sh' ? { heading, commands } : [];
  });
}

/** The commands of a page, or of one of its sections. */
export function commandsOf(page: string, section?: string): string {
  const blocks = blocksOf(page).filter(({ heading }) => heading === (section ?? heading));
  if (blocks.length === 0) throw new Error(`${page} has no commands under ${section ?? 'any heading'}.`);
  return blocks.map(({ commands }) => commands).join('');
}

/** Runs commands in bash, with the built CLI as `writ`. It rejects, with their output, at the first that fails. */
export async function runCommands(
  commands: string,
  { cwd, env }: { cwd: string; env?: NodeJS.ProcessEnv },
): Promise<string> {
  const bin = mkdtempSync(join(tmpdir(), 'writ-bin-'));
  const cli = `exec '${process.execPath}' '${resolve('dist/apps/cli/src/main.js')}' "$@"`;
  writeFileSync(join(bin, 'writ'), `#!/bin/sh\n${cli}\n`, { mode: 0o755 });
  const script = `trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n${commands}`;
  try {
    const { stdout } = await promisify(execFile)('bash', ['-e', '-o', 'pipefail', '-c', script], {
      cwd,
      env: { ...process.env, ...env, PATH: `${bin}${delimiter}${process.env.PATH}` },
      timeout: 200_000,
    });
    return stdout;
  } catch (error) {
    throw new Error(`${error.stdout}${error.stderr}`, { cause: error });
  } finally {
    rmSync(bin, { recursive: true });
  }
}
