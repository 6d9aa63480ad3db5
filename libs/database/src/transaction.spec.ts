import { setImmediate } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { Transaction } from './transaction.js';

it('sends nothing behind its ROLLBACK for a branch that outlives a failed one', async () => {
  const sent: string[] = [];
  const query = async (sql: string) => {
    sent.push(sql);
    await setImmediate();
    return { rows: [] };
  };
  const running = Transaction.run({ runner: {}, query } as never, (tx) =>
    Promise.all([
      tx.query('SELECT').then(() => tx.send('INSERT')),
      tx.query('SELECT').then(() => tx.query('UPDATE')),
      Promise.reject(new Error('a bug')),
    ]),
  );
  await expect(running).rejects.toThrow('a bug');
  expect(sent).toEqual(['START TRANSACTION', 'SELECT', 'SELECT', 'ROLLBACK']);
});
