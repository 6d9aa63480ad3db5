import { SECOND } from '#contracts';
import { DataDirectory } from '../../stack/data-directory.js';
import { Stack, type StackOptions } from '../../stack/stack.js';

export interface UpOptions extends StackOptions {
  dir: string;
}

interface Running {
  directory: string;
  url: string;
  /** Resolves with the signal that asks us to stop. */
  interrupted: Promise<NodeJS.Signals>;
}

/**
 * Runs a stack for as long as `use` takes.
 * @returns false if a signal came before the stack was ready
 */
export async function withStack(
  options: UpOptions,
  use: (running: Running) => Promise<unknown>,
): Promise<boolean> {
  const interrupted = new Promise<NodeJS.Signals>((resolve) => {
    // The listeners stay after the first signal, because npm and a terminal each send their own copy of one Ctrl-C.
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
  // A closed terminal or pipe must not cut the orderly stop short.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

  const stack = new Stack(new DataDirectory(options.dir));
  try {
    const url = await Promise.race([stack.start(options), interrupted.then(() => undefined)]);
    if (url === undefined) return false;
    const directory = stack.directory.root;
    console.log(
      `Writ is ready at ${url} after ${(performance.now() / SECOND).toFixed(0)} s. Data and logs: ${directory}`,
    );
    await use({ directory, url, interrupted });
    return true;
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
