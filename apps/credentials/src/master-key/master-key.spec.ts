import 'reflect-metadata';
import { Problem } from '#contracts';
import { generateMasterKey, Secret } from '#crypto';
import { MasterKey } from './master-key.js';

const replicaWith = (file) => new MasterKey({ WRIT_MASTER_KEY_FILE: { readOrLast: () => file } });

test('a key that has yet to arrive is an outage, and a value that does not open is not', async () => {
  const [file, next] = [generateMasterKey(), generateMasterKey()];
  const stored = await replicaWith(next).encrypt(new Secret('value'), 'here');
  const lagging = replicaWith(file);
  await expect(lagging.decrypt(stored, 'here')).rejects.toMatchObject({
    code: 'unavailable',
    message: expect.stringContaining(next.kid),
  });

  Object.assign(file, next);
  expect((await lagging.decrypt(stored, 'here')).reveal()).toBe('value');
  await expect(lagging.decrypt(stored, 'there')).rejects.not.toBeInstanceOf(Problem);
  await expect(lagging.decrypt('garbage', 'here')).rejects.not.toBeInstanceOf(Problem);
});

test('a value that is in memory opens no more once its key is gone', async () => {
  const file = generateMasterKey();
  const replica = replicaWith(file);
  const stored = await replica.encrypt(new Secret('value'), 'here');
  expect(await replica.decrypt(stored, 'here')).toBe(await replica.decrypt(stored, 'here'));

  file.k = generateMasterKey().k;
  await expect(replica.decrypt(stored, 'here')).rejects.toThrow();
});
