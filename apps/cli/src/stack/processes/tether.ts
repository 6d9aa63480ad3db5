import { spawn, type ChildProcess } from 'node:child_process';

/**
 * Runs a shell command if this process dies, even by SIGKILL: the shell waits on a pipe that only we hold.
 * The argument is `$1`.
 * @returns a function that cancels it
 */
export function afterOurDeath(command: string, argument: string): () => void {
  const shell = spawn('/bin/sh', ['-c', `read -r _; ${command}`, 'writ-tether', argument], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    env: {},
  });
  return () => shell.kill('SIGKILL');
}

/** Sends the child this signal if this process dies. */
export function tether(child: ChildProcess, signal: NodeJS.Signals): void {
  if (child.pid === undefined) return;
  child.once('exit', afterOurDeath(`kill -s ${signal.slice('SIG'.length)} "$1"`, String(child.pid)));
}
