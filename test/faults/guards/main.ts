// Removes each guard in turn from a scratch copy, and sees that something notices.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { GUARDS, without } from './guards.js';

const settings = readdirSync('.', { withFileTypes: true }).filter((entry) => entry.isFile());
const COPIED = ['apps', 'libs', 'infra', 'test', 'dist', ...settings.map(({ name }) => name)];

/** Returns the last line of its output, as JSON. */
function run(cwd, command, args, replicas = 1) {
  const env = { ...process.env, WRIT_TEST_REPLICAS: String(replicas) };
  const { stdout, stderr } = spawnSync(command, args, { cwd, env, encoding: 'utf8', maxBuffer: Infinity });
  const last = stdout.trim().split('\n').at(-1);
  if (!last.startsWith('{')) throw new Error(`${command} ${args.join(' ')} gave no result:\n${stderr}`);
  return JSON.parse(last);
}

function remove({ edits }, copy) {
  for (const edit of edits) {
    const file = join(copy, edit[0]);
    writeFileSync(file, without(readFileSync(file, 'utf8'), edit));
  }
  const files = edits.map(([file]) => file);
  if (
    spawnSync('npx', ['swc', ...files, '--out-dir', 'dist', '--quiet'], { cwd: copy, stdio: 'inherit' })
      .status
  )
    throw new Error('The copy does not compile.');
}

/** What failed, or undefined if nothing did. */
function noticed({ test, faults, replicas }, copy) {
  if (faults) {
    const [flags, count] = faults;
    const { violations } = run(copy, process.execPath, ['dist/test/faults/main.js', '--json', ...flags]);
    return violations[count] > 0 ? `the checker counts ${violations[count]} ${count}` : undefined;
  }
  const [spec, title, expected] = test;
  const args = ['run', '-s', 'jest', '--', '--json', '-t', title, '--testPathPatterns', `${spec}.spec`];
  const failed = run(copy, 'npm', args, replicas)
    .testResults.flatMap(({ assertionResults }) => assertionResults)
    .find(({ status }) => status === 'failed');
  if (!failed) return undefined;
  const [message] = stripVTControlCharacters(failed.failureMessages[0]).split('\n    at ');
  if (!expected.test(message))
    throw new Error(`"${failed.title}" fails, but not as ${expected}:\n${message}`);
  return `"${failed.title}" fails:\n${message.slice(0, 500)}`;
}

const chosen = GUARDS.filter(({ name }) => name.includes(process.argv[2] ?? ''));
if (chosen.length === 0) throw new Error(`No guard is named ${process.argv[2]}.`);

for (const guard of chosen) {
  const copy = mkdtempSync(join(tmpdir(), 'writ-guard-'));
  try {
    for (const path of COPIED) cpSync(path, join(copy, path), { recursive: true });
    symlinkSync(resolve('node_modules'), join(copy, 'node_modules'));
    remove(guard, copy);
    const how = noticed(guard, copy);
    console.log(`Without ${guard.name}, ${how ?? 'NOTHING FAILS'}\n`);
    if (!how) process.exitCode = 1;
  } catch (error) {
    console.log(`Without ${guard.name}, THE CHECK IS BROKEN: ${error.message}\n`);
    process.exitCode = 1;
  } finally {
    rmSync(copy, { recursive: true });
  }
}
