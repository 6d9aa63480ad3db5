import { describe, expect, it } from '@jest/globals';
import { Bundle, InvalidInput, orInvalid } from '#contracts';
import { aTool, CONNECTOR } from '../../../../test/support/fixtures.js';
import { refusalOf } from '../../../../test/support/refusals.js';
import { bundleFaults } from '../bundle/check-bundle.js';
import { resourcesOf } from './resources.js';

const toolOn = (template: string, paths: string[] = []) =>
  aTool({
    resources: [template],
    normalize: { paths },
    arguments: { type: 'object', additionalProperties: true },
  });

describe('a template with several arguments', () => {
  const values = ['x', '-', '--', 'x-', '-x', 'x-x', 'x--x', 'x/x', 'x-x/x', '%2F'];

  it.each([
    ['order:{a}-{b}', []],
    ['order:{a}--{b}', []],
    ['order:{a}-{b}', ['a']],
    ['order:{a}-{b}', ['b']],
    ['order:{a}/{b}', ['a']],
  ])('%s, with the paths %j, never gives two calls one resource', (template, paths) => {
    const tool = toolOn(template, paths);
    const named = values
      .flatMap((a) => values.map((b) => orInvalid(() => resourcesOf(tool, { a, b }))))
      .flatMap((each) => (each instanceof InvalidInput ? [] : each));
    expect(named.length).toBeGreaterThanOrEqual(3 * values.length);
    expect(new Set(named).size).toBe(named.length);
  });

  it('lets the last argument hold the separator, and a path hold it above its last segment', () => {
    expect(resourcesOf(toolOn('order:{a}-{b}'), { a: 'x', b: 'y-z' })).toEqual(['order:x-y-z']);
    expect(resourcesOf(toolOn('order:{first}-{b}', ['first']), { first: 'x-/y', b: 'z' })).toEqual([
      'order:x-/y-z',
    ]);
    expect(() => resourcesOf(toolOn('order:{first}--{b}'), { first: 'x-', b: 'z' })).toThrow(
      'arguments.first: cannot hold "--", which ends it in order:{first}--{b}',
    );
  });

  it('refuses by name an argument that holds its separator', () => {
    expect(() => resourcesOf(toolOn('order:{a}-{b}'), { a: 'x-y', b: 'z' })).toThrow(/^arguments\.a: /);
  });

  it.each([
    ['order:{a}{b}', []],
    ['order:{a}/{b}', ['a', 'b']],
  ])('%s, with the paths %j, is a fault of the bundle', (template, paths) => {
    const bundle = Bundle.parse({ connectors: [CONNECTOR], tools: [toolOn(template, paths)] });
    expect([...bundleFaults(bundle)]).toMatchObject([{ path: ['tools', 0, 'resources'] }]);
  });
});

describe('the resources of a call', () => {
  const numbers = (length) => Array.from({ length }, (_, index) => index);
  const refusal = (resources, args) => refusalOf(() => resourcesOf(aTool({ resources }), args));
  const TOO_MANY = 'arguments: name more than 1000 resources';

  it('are at most 1,000, from one template or from several', () => {
    expect(refusal(['o:{a}/{b}'], { a: numbers(40), b: numbers(25) })).toBeUndefined();
    expect(refusal(['o:{a}/{b}', 'o:more'], { a: numbers(40), b: numbers(25) })).toBe(TOO_MANY);
    expect(refusal(['o:{a}/{b}'], { a: Array(41).fill(1), b: numbers(25) })).toBe(TOO_MANY);
  });

  it('are each at most 512 characters, with no control character', () => {
    expect(refusal(['o:{a}'], { a: 'a'.repeat(510) })).toBeUndefined();
    expect(refusal(['o:{a}'], { a: ['a', 'a'.repeat(511)] })).toBe(
      'arguments: name a resource longer than 512 characters',
    );
    expect(refusal(['o:{a}'], { a: '\na' })).toBe(
      'arguments.a: names a resource, so it cannot be empty or hold a control character',
    );
  });
});
