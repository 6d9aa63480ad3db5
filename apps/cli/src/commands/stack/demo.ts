import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { SECOND } from '#contracts';
import { entryOf } from '../../stack/installation.js';
import { tether } from '../../stack/processes/tether.js';
import { withStack, type UpOptions } from './up.js';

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
