import { expect, it, jest } from '@jest/globals';
import { RetentionService } from './retention.service.js';

it('erases nothing from a database that has gone back, by the timer or for an admin', async () => {
  const goneBack = new Error('gone back');
  const database = { query: () => Promise.resolve([{ tenant: 'acme' }]), transaction: jest.fn() };
  const [log, every] = [{ error: jest.fn() }, jest.fn()];
  const service = new RetentionService(
    database,
    {},
    log,
    { check: () => Promise.reject(goneBack) },
    { every, afterRecovery: jest.fn() },
  );

  const [[, tick]] = every.mock.calls;
  expect(await tick()).toBe(false);
  expect(log.error).toHaveBeenCalledWith(expect.any(String), goneBack, { tenant: 'acme' });
  await expect(service.erase({ tenant: 'acme', user: 'admin' }, {})).rejects.toBe(goneBack);
  expect(database.transaction).not.toHaveBeenCalled();
});
