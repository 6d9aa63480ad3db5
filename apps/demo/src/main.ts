import { resolve } from 'node:path';
import { Command } from 'commander';
import { messageOf, SECOND } from '#contracts';
import { LocalTenant } from './local-tenant.js';
import { Billing } from './tour/billing.js';
import { INTEGRATION, setUpTenant, TENANT, USER } from './tour/demo-tenant.js';
import { invite } from './tour/invitation.js';
import { playTour } from './tour/scenes.js';
import { Tour } from './tour/tour.js';

/** Resolves on SIGINT or SIGTERM, or once the parent process is gone. */
function untilStopped(parent: number): Promise<void> {
  return new Promise((done) => {
    process.once('SIGINT', () => done()).once('SIGTERM', () => done());
    setInterval(() => {
      if (process.ppid !== parent) done();
    }, SECOND / 2).unref();
  });
}

async function run({ dir, once }: { dir: string; once?: true }): Promise<void> {
  const parent = process.ppid;
  const tenant = new LocalTenant(resolve(dir), TENANT);
  const billing = new Billing();
  try {
    const bundle = await setUpTenant(tenant, { url: await billing.listen(), credential: billing.credential });
    const user = await tenant.signIn(USER);
    await tenant.withChannel(INTEGRATION, (channel) => playTour(new Tour(tenant, user, billing, channel)));
    if (!once) await Promise.all([untilStopped(parent), invite(tenant, bundle)]);
  } finally {
    await billing.server.close();
  }
}

try {
  await new Command('demo')
    .description('Play the tour on a running local stack.')
    .requiredOption('--dir <directory>', "the stack's data directory")
    .option('--once', 'exit after the tour')
    .action(run)
    .parseAsync();
} catch (error) {
  console.error(`The tour failed: ${messageOf(error)}`);
  process.exitCode = 1;
}
