import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { KEY_FILES } from '#config';
import { SECOND } from '#contracts';
import type { LocalServer } from './server-list.js';

/** A local server could reach dispatch's keys. The message says what the operator must change. */
export class NotIsolated extends Error {}

/** A change between two ordinary users keeps capabilities, and with CAP_SETUID a server could become dispatch. */
const WITHOUT_CAPABILITIES = ['--inh-caps=-all', '--ambient-caps=-all', '--'];

/** Takes triples of a name, a test and a path, and prints each name whose test holds. */
const PROBE = 'while [ $# -gt 0 ]; do if test "$2" "$3"; then echo "$1"; fi; shift 3; done';

/** What a server must not be able to do, as the probe takes it. */
function forbiddenAccess(variables: NodeJS.ProcessEnv): string[] {
  const { WRIT_DATABASE_URL: database } = variables;
  const files: NodeJS.ProcessEnv = {
    ...variables,
    sslkey: database && (new URL(database).searchParams.get('sslkey') ?? undefined),
  };
  const trusted = [...KEY_FILES, 'WRIT_KAFKA_KEY_FILE', 'WRIT_TLS_KEY_FILE', 'PGPASSFILE', 'sslkey'];
  const secret = trusted.filter((name) => name !== 'WRIT_KEYRING_FILE');
  const tests = (verb: string, test: string, names: string[]): string[] =>
    names.flatMap((name) => (files[name] ? [`${verb} ${name}`, test, resolve(files[name])] : []));
  return [
    ...["read dispatch's environment", '-r', `/proc/${process.pid}/environ`],
    ...tests('read', '-r', secret),
    // An owner can give itself any access.
    ...['-w', '-O'].flatMap((test) => tests('change', test, [...trusted, 'WRIT_MCP_SERVERS_FILE'])),
  ];
}

/** The names of those tests that hold for this user. */
async function accessOf(
  setpriv: string,
  user: { uid: number; gid: number },
  tests: string[],
): Promise<string[]> {
  const probe = [...WITHOUT_CAPABILITIES, '/bin/sh', '-c', PROBE, 'probe', ...tests];
  try {
    const { stdout } = await promisify(execFile)(setpriv, probe, {
      ...user,
      env: {},
      cwd: '/',
      timeout: 10 * SECOND,
    });
    return [...new Set(stdout.split('\n').filter(Boolean))];
  } catch (cause) {
    throw new NotIsolated(
      'let dispatch start a process as that user, with CAP_SETUID, CAP_SETGID and CAP_KILL',
      { cause },
    );
  }
}

/**
 * The server as it is started in production, once a process with its identity has failed to reach dispatch's keys.
 * Node drops the supplementary groups whenever it changes a child's user.
 * @throws NotIsolated
 */
export async function isolate(server: LocalServer, variables = process.env): Promise<LocalServer> {
  const { uid, gid, command, args } = server;
  if (uid === undefined || gid === undefined) throw new NotIsolated('give its entry a uid and a gid');
  if ([0, process.getuid?.(), process.geteuid?.()].includes(uid))
    throw new NotIsolated("give it a uid that is neither root's nor dispatch's");
  if ([0, ...(process.getgroups?.() ?? [])].includes(gid))
    throw new NotIsolated("give it a gid that is neither root's nor one of dispatch's");
  const setpriv = await which('setpriv', { nothrow: true });
  if (setpriv === null) throw new NotIsolated('install setpriv, from util-linux');

  const open = await accessOf(setpriv, { uid, gid }, forbiddenAccess(variables));
  if (open.length > 0) throw new NotIsolated(`see that its user cannot ${open.join(', nor ')}`);
  return { ...server, command: setpriv, args: [...WITHOUT_CAPABILITIES, command, ...args] };
}
