import { expect, it } from '@jest/globals';
import { QueryFailedError } from 'typeorm';
import { Log } from './log.js';

it('logs an outage once in 30 s, in whatever words it comes, and any other error each time', () => {
  const [lines, clock] = [[], { now: 0 }];
  const log = new Log('policy', 'info', { write: (line) => lines.push(JSON.parse(line)) }, () => clock.now);
  const shutdown = Object.assign(new Error('terminating connection'), { code: '57P01' });
  for (; clock.now <= 30_000; clock.now += 100) {
    log.retrying(new QueryFailedError('SELECT 1', [], shutdown));
    log.error('a call broke off', Object.assign(new Error('refused'), { code: 'ECONNREFUSED' }));
  }
  for (const intentId of [1, 2]) log.error('a record cannot be sealed', new TypeError('A bug'), { intentId });
  expect(lines.map(({ error, unlogged }) => [error.message, unlogged])).toEqual([
    ['terminating connection', undefined],
    ['terminating connection', 599],
    ['A bug', undefined],
    ['A bug', undefined],
  ]);
});
