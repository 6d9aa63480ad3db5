import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { SECOND } from '#contracts';
import { DataDirectory } from '../../stack/data-directory.js';
import { entryOf } from '../../stack/installation.js';
import { tether } from '../../stack/processes/tether.js';
import { Stack, type StackOptions } from '../../stack/stack.js';

interface UpOptions extends StackOptions {
  dir: string;
}

interface Running {
  directory: string;
  url: string;
  /** Resolves with the signal that asks us to stop. */
  interrupted: Promise<NodeJS.Signals>;
}

/** Runs a stack for as long as `use` takes. If a signal comes before the stack is ready, `use` is not called. */
async function withStack(options: UpOptions, use: (running: Running) => Promise<unknown>): Promise<void> {
  const interrupted = new Promise<NodeJS.Signals>((resolve) => {
    // The listeners stay after the first signal, because npm and a terminal each send their own copy of one Ctrl-C.
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
  // A closed terminal or pipe must not cut the orderly stop short.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

  const stack = new Stack(new DataDirectory(options.dir));
  try {
    const url = await Promise.race([stack.start(options), interrupted.then(() => undefined)]);
    if (url === undefined) return;
    const directory = stack.directory.root;
    console.log(
      `Writ is ready at ${url} after ${(performance.now() / SECOND).toFixed(0)} s. Data and logs: ${directory}`,
    );
    await use({ directory, url, interrupted });
  } finally {
    await stack.stop();
  }
}

export async function up(options: UpOptions): Promise<void> {
  await withStack(options, async ({ interrupted }) => {
    await interrupted;
    console.log('Stopping');
  });
}

export async function demo(options: UpOptions & { once?: boolean }): Promise<void> {
  const cwd = process.cwd();
  // With --once, only a tour that reached its end is a success.
  if (options.once) process.exitCode = 1;
  await withStack(options, async ({ directory, url, interrupted }) => {
    const args = [entryOf('demo'), '--dir', directory, ...(options.once ? ['--once'] : [])];
    const child = spawn(process.execPath, args, { cwd, stdio: 'inherit', detached: true });
    tether(child, 'SIGKILL');
    const ended = once(child, 'exit').then(() => undefined);

    const signal = await Promise.race([ended, interrupted]);
    if (signal === undefined) {
      process.exitCode = child.exitCode ?? 1;
      if (options.once) return;
      console.error(`The demo has ended. The stack stays up at ${url} until Ctrl-C.`);
      await interrupted;
    }
    console.log('Stopping');
    child.kill('SIGTERM');
    const timer = setTimeout(() => child.kill('SIGKILL'), 5 * SECOND);
    await ended.finally(() => clearTimeout(timer));
  });
}
