import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { eventually } from '../support/stack.js';
import { note, refund } from './format-1.js';

/** Stops the services from the end of the line back, so that a call is left unread on each topic. Then all is killed. */
export async function crashWithUnreadRecords(
  sdk,
  stack,
  { task, submit, pending, now, received, url, tenant },
) {
  const { workload } = await task();
  const { pids } = stack.connection();
  const frozen = [];
  const freeze = (service) => {
    frozen.push(...pids[service]);
    for (const pid of pids[service]) process.kill(pid, 'SIGSTOP');
  };
  const [ended, held, issued, cleared, published] = [
    note('ended'),
    refund('7.00'),
    note('issued'),
    note('cleared'),
    note('published'),
  ].map((intent) => workload.sign(intent));

  let waiting;
  const bus = await sdk.connectBus(stack.connection(), { onError: () => {} });
  try {
    const channel = await sdk.BusChannel.open({ url, bus, tenant, integration: 'helpdesk' });
    let isIssued = false;
    freeze('audit');
    await workload.send(ended);
    freeze('approvals');
    waiting = await submit(held);
    freeze('dispatch');
    await bus.subscribe({ topic: 'writ.internal.issued', from: 'now' }, async () => void (isIssued = true));
    await submit(issued);
    await eventually(() => isIssued);
    freeze('credentials');
    await submit(cleared);
    freeze('policy');
    await channel.publish(published);
  } finally {
    await bus.close();
    // The supervisor goes first, or it would start the others again.
    const stopped = stack.stop('SIGKILL');
    for (const pid of frozen) process.kill(pid, 'SIGKILL');
    await stopped;
  }
  await eventually(() => !existsSync(join(stack.directory, 'postgres/data/postmaster.pid')));
  expect(['7.00', 'issued', 'cleared', 'published'].flatMap(received)).toEqual([]);

  return async () => {
    const { id, fingerprint } = await pending(waiting);
    await now.rep.approve(id, { fingerprint });
    // Before any is sent again, which could stand in for a record that was lost.
    const values = ['ended', '7.00', 'issued', 'cleared', 'published'];
    await eventually(() => values.every((value) => received(value).length > 0));
    for (const intent of [ended, held, issued, cleared, published]) {
      const reply = await workload.send(intent);
      expect(reply).toMatchObject({ status: 'succeeded' });
      await eventually(async () => (await now.admin.auditRecord(reply.intentId)).complete);
    }
    expect(values.flatMap(received)).toHaveLength(values.length);
  };
}
