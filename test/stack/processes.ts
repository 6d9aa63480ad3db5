import { execFileSync } from 'node:child_process';
import type { Connection } from '#contracts';
import { eventually, type TestStack } from '../support/stack.js';

export function processes() {
  const table = execFileSync('ps', ['-axww', '-o', 'pid=,ppid=,uid=,stat=,args='], { encoding: 'utf8' });
  return table
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , , state]) => !state.startsWith('Z'))
    .map(([pid, parent, uid, , ...args]) => ({
      pid: +pid,
      parent: +parent,
      uid: +uid,
      args: args.join(' '),
    }));
}

export function descendantsOf(pid: number, all = processes()): ReturnType<typeof processes> {
  return all
    .filter(({ parent }) => parent === pid)
    .flatMap((child) => [child, ...descendantsOf(child.pid, all)]);
}

export const expectGone = (gone: { pid: number }[]) =>
  eventually(() => expect(processes().filter(({ pid }) => gone.some((one) => one.pid === pid))).toEqual([]));

const ready = ({ url }: Connection) => eventually(async () => (await fetch(`${url}/readyz`)).ok);

/** Kills a stack's process, and waits until connection.json names its successor and the stack is ready. */
export async function killAndAwait(stack: TestStack, name: string) {
  const [pid] = stack.connection().pids[name];
  process.kill(pid, 'SIGKILL');
  await eventually(() => ![pid, undefined].includes(stack.connection().pids[name][0]));
  await ready(stack.connection());
}
