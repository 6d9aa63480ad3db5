import { expect, it, jest } from '@jest/globals';
import { Sealer } from './sealer.js';

it("seals one batch of each tenant's drafts in a pass, bounded by their bytes", async () => {
  const ready = { busy: ['a', 'b', 'c'], quiet: ['d'] };
  const query = async (sql, [first] = []) => {
    if (sql.includes('DISTINCT tenant')) return Object.keys(ready).map((tenant) => ({ tenant }));
    if (sql.includes('octet_length')) return first.map((id) => ({ id, bytes: 400_000 }));
    return ready[first].map((id) => ({ id }));
  };
  const lockAll = async (_, ids) => new Map(ids.map((id) => [id, { id, body: {} }]));
  const tx = { query, lockAll, emit: jest.fn(), send: jest.fn() };
  const ledger = { revisionsOf: async () => new Map(), seal: jest.fn(async () => []) };
  const every = jest.fn();
  new Sealer({ query, transaction: (work) => work(tx) }, ledger, {}, {}, { every });

  expect(await every.mock.calls[0][1]()).toBe(true);
  const batches = ledger.seal.mock.calls.map(([, filings]) => filings.map(({ draft }) => draft.id));
  expect(batches).toEqual([['a', 'b'], ['d']]);
});
