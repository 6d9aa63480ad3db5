import { expect, it, jest } from '@jest/globals';
import { uuid } from '../../../../test/support/fixtures.js';
import { RecordsConsumer } from './records.consumer.js';

it('leaves a sealed call unread while it is under way, and reads every outcome whatever its key', async () => {
  const read = [];
  const consumer = new RecordsConsumer(
    { dossiers: async (records) => read.push(records.map(({ key }) => key)) },
    { query: async () => [{ id: uuid(1) }] },
    {},
    { stopping: { aborted: false } },
    { gather: { set: jest.fn() } },
  );
  const keys = [`acme/${uuid(1)}`, uuid(1), `acme/${uuid(2)}`, 'nonsense', undefined];
  const records = keys.map((key) => ({ key, at: 0 }));
  await consumer.underWay(records);
  await consumer.ended(records);
  expect(read).toEqual([keys.slice(2), keys]);
});
