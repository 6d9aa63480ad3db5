import { expect, it } from '@jest/globals';
import { aBundle, toolInput } from '../../../../test/support/fixtures.js';
import { abridged, differencesOf, EMPTY_BUNDLE } from './differences.js';

const tools = (...names: string[]) => names.map((name) => toolInput({ name }));

it('says that observing loosens only where it begins or widens', async () => {
  const watching = (agents, until, mode?) =>
    aBundle({ observe: agents && { agents, until }, rules: [{ id: 'no', then: 'deny', mode }] });
  const loosened = async (before, after) =>
    (await differencesOf(before, after)).flatMap(({ path, loosens }) => (loosens ? [path] : []));
  const [none, narrow] = [watching(undefined, ''), watching(['a'], '2030-01-01')];
  const wide = watching(['a', 'b'], '2030-01-02', 'observe');
  expect(await loosened(none, narrow)).toEqual(['observe']);
  expect((await loosened(narrow, wide)).sort()).toEqual([
    'observe.agents',
    'observe.until',
    'rules[no].mode',
  ]);
  expect([...(await loosened(wide, narrow)), ...(await loosened(wide, none))]).toEqual([]);
});

it('matches entries by name, and tells a new order from a change', async () => {
  const after = aBundle({
    tools: [toolInput({ name: 'c', category: 'write' }), ...tools('a', 'd')],
    internalDomains: ['a.example'],
  });
  expect(await differencesOf(aBundle({ tools: tools('a', 'b', 'c') }), after)).toEqual([
    { path: 'internalDomains', change: 'changed', before: [], after: ['a.example'] },
    { path: 'tools[b]', change: 'removed', before: expect.objectContaining({ name: 'b' }) },
    { path: 'tools[c].category', change: 'changed', before: 'read', after: 'write' },
    { path: 'tools[d]', change: 'added', after: expect.objectContaining({ name: 'd' }) },
    { path: 'tools', change: 'reordered', before: ['a', 'c'], after: ['c', 'a'] },
  ]);
});

it('keeps an entry of the trail small, and says when it has left something out', async () => {
  const trail = async (list) => abridged(await differencesOf(EMPTY_BUNDLE, aBundle({ tools: list })));
  const many = await trail(tools(...Array.from({ length: 3000 }, (_, index) => `tool-${index}`)));
  const large = await trail([toolInput({ arguments: { title: 'x'.repeat(1e6) } })]);
  expect(JSON.stringify(many).length).toBeLessThan(140_000);
  expect(large.differences.at(-1)).toEqual({ path: 'tools[orders.call]', change: 'added' });
  expect([many.abridged, large.abridged, (await trail(tools('a'))).abridged]).toEqual([true, true, false]);
});
