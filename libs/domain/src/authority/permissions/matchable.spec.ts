import { anAuthority, may } from '../../../../../test/support/fixtures.js';
import { assertMatchable, unmatchedIn } from './matchable.js';

const { catalog } = anAuthority();

test.each([
  ['order:app*', 'write order:* for all'],
  ['order:eu/*.txt', 'write order:eu/* for all'],
  ['order:a**', 'whole segment'],
  ['order:eu/../us', 'the segment . or ..'],
])('%s can never match', (pattern, advice) => {
  expect(() => assertMatchable({ permissions: may(pattern) }, catalog)).toThrow(advice);
  expect(() => assertMatchable({ resources: ['order:*', pattern] }, catalog)).toThrow('resources[1]');
});

test('a scope may hold a star only if a tool spells it so', () => {
  const permissions = [{ scopes: ['ord*'], resources: ['order:**', 'order:a%2Ab'] }];
  expect(() => assertMatchable({ permissions }, catalog)).toThrow('such as orders');
  const starred = anAuthority({ tool: { scope: 'ord*' } });
  expect(() => assertMatchable({ permissions }, starred.catalog)).not.toThrow();
});

test.each([
  [{}, 'order:o-1', true],
  [{}, 'order:**', true],
  [{}, 'order:eu/*', false],
  [{}, 'invoice:*', false],
  [{}, 'tool:*', false],
  [{ resources: [] }, 'tool:orders.call', true],
  [{ resources: ['order:eu/{order}'] }, 'order:*', false],
  [{ normalize: { paths: ['order'] } }, 'order:a/b/*', true],
  [{ recipients: ['note'] }, 'recipient:shop.example/*', true],
  [{ recipients: ['note'] }, 'recipient:shop.example/a%2Fb', true],
  [{ recipients: ['note'] }, 'recipient:Shop.example/*', false],
  [{ recipients: ['note'] }, 'recipient:bücher.example/*', false],
  [{}, 'order:A%2Fb%25', true],
  [{}, 'order:a%20b', false],
])('the tool %j touches %s: %s', (tool, pattern, isMatched) => {
  expect(unmatchedIn({ permissions: may(pattern) }, anAuthority({ tool })) ?? []).toHaveLength(
    isMatched ? 0 : 1,
  );
});

test('an entry with no resources is named', () => {
  const permissions = may('order:*').map((entry) => ({ ...entry, resources: [] }));
  expect(unmatchedIn({ permissions }, anAuthority())).toEqual([expect.stringContaining('is empty')]);
});

test("a consent's resources are held against its tools", () => {
  expect(unmatchedIn({ tools: ['orders.call'], resources: ['order:*', 'ordre:*'] }, anAuthority())).toEqual([
    'resources: no tool with these scopes touches ordre:*',
  ]);
});

test("a task's audiences and conditions are named too, and the list is bounded", () => {
  expect(
    unmatchedIn({ audiences: ['shop', 'shpo'], conditions: { regions: ['eu'] } }, anAuthority()),
  ).toEqual([
    'audiences: nothing in the bundle has shpo',
    'conditions.regions: nothing in the bundle has eu',
  ]);
  const delegatesTo = Array.from({ length: 100 }, (_, index) => `agent-${index}`);
  expect(unmatchedIn({ delegatesTo }, anAuthority())).toHaveLength(51);
});
