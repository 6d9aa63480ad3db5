import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { poll } from '#client';
import { MINUTE } from '#contracts';
import { CLI } from '../../apps/demo/src/cli.js';

/** The first start also downloads Kafka. */
const START_TIMEOUT = 10 * MINUTE;

/** Runs `work` on a stack of its own, on Kafka, and leaves nothing behind. */
export async function withTemporaryStack<Value>(work: (directory: string) => Promise<Value>): Promise<Value> {
  const directory = await mkdtemp(join(tmpdir(), 'writ-stack-'));
  // What it prints is progress, so it goes to stderr.
  const stack = spawn(process.execPath, [CLI, 'up', '--kafka', '--port', '0', '--dir', directory], {
    stdio: ['ignore', 2, 2, 'ipc'],
  });
  const exited = once(stack, 'exit');
  const stop = (): void => void stack.kill('SIGTERM');
  process.on('SIGINT', stop).on('SIGTERM', stop);
  try {
    const isRunning = (): boolean => stack.exitCode === null && stack.signalCode === null;
    await poll(
      'the stack to start',
      () => !isRunning() || existsSync(join(directory, 'connection.json')),
      START_TIMEOUT,
    );
    if (!isRunning()) throw new Error('The stack did not start.');
    const stopped = exited.then(() => Promise.reject(new Error('The stack stopped before the end.')));
    return await Promise.race([work(directory), stopped]);
  } finally {
    stop();
    await exited;
    process.off('SIGINT', stop).off('SIGTERM', stop);
    await rm(directory, { recursive: true, force: true });
  }
}
