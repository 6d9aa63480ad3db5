import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { eventually } from '../support/stack.js';
import { freeze, signerOf, tap } from './support/inside.js';
import { World } from './support/world.js';

test("only dispatch's answer to this very inquiry says what a budget has used, and without it the decision is false", async () => {
  const world = await World.create((bundle) => {
    bundle.limits = [{ id: 'reads', each: 'user', tools: ['orders.get'], per: '1d', calls: 1 }];
  });
  const ask = (name, properties = {}) =>
    world.admin.authzen.evaluate({
      subject: { type: 'user', id: 'rep' },
      action: { name, properties },
      resource: { type: 'order', id: 'o-1' },
    });
  const texts = await tap(world, 'internal.inquiries');
  const inquiryAt = (index) =>
    eventually(() => JSON.parse(texts.filter((text) => text.includes(world.tenant))[index]).inquiry);
  const nothingUsed = (service, inquiry) => signerOf(service).sign({ inquiry, used: ['0'] });

  expect(await ask('orders.get')).toEqual({ decision: true });
  const earlier = nothingUsed('dispatch', await inquiryAt(0));

  freeze('dispatch');
  const answer = ask('orders.get');
  const inquiry = await inquiryAt(1);
  const { payload } = nothingUsed('dispatch', inquiry);
  await world.bus.publish(
    [
      { payload, signature: undefined },
      { payload, signature: earlier.signature },
      earlier,
      nothingUsed('policy', inquiry),
      nothingUsed('dispatch', randomUUID()),
    ].map(({ payload: value, signature }) => ({
      topic: 'writ.internal.balances',
      key: inquiry,
      value,
      signature,
    })),
  );
  expect(await answer).toMatchObject({ decision: false, context: { reason: { code: 'limit_unknown' } } });
  expect(await ask('notes.add', { text: 'Under no limit' })).toEqual({ decision: true });
});
