import { describe, expect, it } from '@jest/globals';
import { introspect } from '#domain';
import { aGrant, anAgent, aSituation, aUser, may, NOW } from '../../../../../test/support/fixtures.js';

function isListed(tool, patterns) {
  const held = { permissions: may(...patterns) };
  const { grant, authority } = aSituation({
    tool,
    users: [aUser(held)],
    agents: [anAgent(held)],
    grants: [aGrant(held)],
  });
  return introspect(grant, authority, NOW).tools.length === 1;
}

describe('a tool is listed if some arguments keep it within the patterns', () => {
  it.each([
    ['o:fixed', 'o:fixed', true],
    ['o:fixed', 'o:fixed2', false],
    ['o:{id}', 'u:*', false],
    ['o:{id}', 'o:*/*', false],
    ['o:{id}', 'o:*/**', false],
    ['o:{id}', 'o:**', true],
    ['o:{id}/x', 'o:*', false],
    ['o:{id}/x', 'o:**', true],
    ['o:{id}/x', 'o:*/x', true],
    ['o:{id}/x', 'o:*/y', false],
    ['o:{id}.x', 'o:12.y', false],
    ['o:*{id}', 'o:*1', true],
    ['o:{a}-{b}', 'o:1-2', true],
    ['o:{a}-{b}', 'o:--2', true],
    ['o:{a}-{b}', 'o:-2', false],
    ['o:{a}-{b}', 'o:1-', false],
    ['o:{a}-{b}', 'o:12', false],
    ['o:{a}--{b}', 'o:1--', false],
  ])('%s under %s: %s', (template, pattern, expected) => {
    expect(isListed({ resources: [template] }, [pattern])).toBe(expected);
  });

  it.each([
    [['o:{a}', 'u:{b}'], ['o:1', 'u:2'], true],
    [['o:{a}', 'u:{b}'], ['o:1'], false],
    [['o:{a}', 'u:{a}'], ['o:1', 'u:2'], false],
    [['o:{a}', 'u:{a}'], ['o:1', 'o:2', 'u:2', 'u:3'], true],
    [['o:{a}', 'u:{a}'], ['o:1', 'u:*'], true],
    [['o:{a}/{a}'], ['o:1/2'], false],
    [['o:{a}/{b}', 'u:{b}/{a}'], ['o:1/2', 'u:2/1'], true],
    [['o:{a}/{b}', 'u:{b}/{a}'], ['o:1/2', 'u:2/3'], false],
    [['o:{a}', 'u:{a}', 'v:{a}'], ['o:1', 'u:1', 'u:2', 'v:2'], false],
  ])('%j under %j, with one value for each argument: %s', (resources, patterns, expected) => {
    expect(isListed({ resources }, patterns)).toBe(expected);
  });

  it.each([
    ['f:{path}/x', 'f:a/x', true],
    ['f:{path}/x', 'f:a/b/c/x', true],
    ['f:{path}/x', 'f:x', false],
    ['f:{other}/x', 'f:a/b/x', false],
    ['f:{path}', `f:${'a/'.repeat(15)}a`, true],
  ])('%s, where a path fills any number of segments, under %s: %s', (template, pattern, expected) => {
    expect(isListed({ resources: [template], normalize: { paths: ['path'] } }, [pattern])).toBe(expected);
  });

  it.each([
    [{ type: 'array' }, ['other:1', 'tool:orders.call'], true],
    [{ type: 'array' }, ['u:1/2'], true],
    [{ type: 'array' }, ['other:1'], false],
    [{ type: 'array', minItems: 1 }, ['tool:orders.call'], false],
    [{ type: 'string' }, ['tool:orders.call'], false],
  ])('an argument like %j, if it may be an empty list, under %j: %s', (a, patterns, expected) => {
    expect(isListed({ resources: ['o:{a}', 'u:{a}/{b}'], arguments: { properties: { a } } }, patterns)).toBe(
      expected,
    );
  });

  it.each([
    [['to'], false],
    [['other'], true],
  ])('with no right to a recipient, when %j is required: %s', (required, expected) => {
    expect(isListed({ recipients: ['to', 'cc'], arguments: { required } }, ['order:1'])).toBe(expected);
    expect(isListed({ arguments: { required } }, ['order:1'])).toBe(true);
  });
});

it('a tool with over 1,000 ways to fill its templates is listed without trying them all', () => {
  const tool = { resources: ['o:{a}', 'u:{b}', 'v:{a}/{b}'] };
  const patterns = (count) => [
    'v:x/y',
    ...Array.from({ length: 25 }, (_, n) => `o:${n}`),
    ...Array.from({ length: count }, (_, n) => `u:${n}`),
  ];
  expect([isListed(tool, patterns(40)), isListed(tool, patterns(41))]).toEqual([false, true]);
});
