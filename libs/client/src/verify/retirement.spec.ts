import { expect, it } from '@jest/globals';
import { Checkpoint, Jwks, toTime } from '#contracts';
import { generateKey, Keyring, Signer } from '#crypto';
import { readAudited } from './evidence.js';
import { requireBefore } from './retirement.js';

const RETIRED = Date.parse('2030-01-01T00:00:00Z');
const [old, current, other, stranger] = await Promise.all([1, 2, 3, 4].map(() => generateKey()));
const keyring = new Keyring(
  Jwks.parse({
    keys: [
      { ...old, use: 'sig', service: 'audit', retiredAt: toTime(RETIRED) },
      { ...current, use: 'sig', service: 'audit' },
      { ...other, use: 'sig', service: 'policy' },
    ],
  }),
);
const sign = (key, content) => new Signer(key, key.kid).sign(content);
const CHECKPOINT = { schema: 'writ.checkpoint.v1', tenant: 'acme', log: 'changes', treeSize: 0, root: '' };
const read = (key, at) => readAudited(Checkpoint, sign(key, { ...CHECKPOINT, last: null, at }), keyring);

it.each([toTime(RETIRED), '2030-06-01T00:00:00+00:00', '2030-06-01t00:00:00z', '1 June 2030', ''])(
  'a retired key signs no checkpoint dated "%s"',
  (at) => {
    expect(() => read(old, at)).toThrow('retired');
    expect(read(current, at).at).toBe(at);
  },
);

it('a retired key verifies a checkpoint from before', () => {
  expect(read(old, toTime(RETIRED - 1)).treeSize).toBe(0);
});

const covering = (documents, content = {}) =>
  requireBefore(RETIRED, { type: 'entry', leaf: sign(old, {}), grants: [], documents, content }, keyring);
const [early, late] = [{ at: toTime(RETIRED - 1) }, { at: toTime(RETIRED) }];

it('it covers no later document or change, whatever its content is made to look like', () => {
  expect(() => covering([sign(other, late)])).toThrow('retired');
  expect(() => covering([], sign(other, late))).toThrow('retired');
  expect(() => covering([sign(other, late)], sign(other, early))).toThrow('retired');
});

it("a date in a workload's intent spoils no genuine export", () => {
  expect(() => covering([sign(stranger, late), sign(other, early)])).not.toThrow();
});
