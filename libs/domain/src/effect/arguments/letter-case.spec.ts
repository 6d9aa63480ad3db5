import { describe, expect, it } from '@jest/globals';
import { firstUncovered } from '#domain';
import { aTool, derived, may, toolInput } from '../../../../../test/support/fixtures.js';
import { faultsIn } from '../../../../../test/support/refusals.js';

const text = { type: 'string' };
const repoTool = (cases?: object, more = {}) => ({
  resources: ['repo:{repo}/{branch}', 'issue:{number}'],
  arguments: {
    type: 'object',
    properties: {
      repo: {},
      branch: text,
      note: text,
      number: { anyOf: [{ type: 'integer' }, { type: 'null' }] },
    },
  },
  normalize: cases && { case: cases },
  ...more,
});
const SAID = { repo: 'lower', branch: 'keep' };
const faultsOf = (when, cases?) =>
  faultsIn({ tools: [toolInput(repoTool(cases))], rules: [{ id: 'r', when, then: 'deny' }] });

describe('a lowered argument', () => {
  const call = (repo) => derived({ repo, branch: 'Main', number: 1 }, { tool: repoTool(SAID) });

  it('has one effect, however it is written', () => {
    expect(call('PRÖD').effect).toMatchObject({
      arguments: { repo: 'pröd', branch: 'Main' },
      resources: ['repo:pröd/Main', 'issue:1'],
    });
    expect(call(['Prod', 'DEV']).fingerprint).toBe(call(['prod', 'dev']).fingerprint);
  });

  it.each(['SECRET-FILES', '\u017fecret-files', 'secret-\ufb01les'])('has one spelling for %s', (repo) =>
    expect(call(repo).effect.arguments.repo).toBe('secret-files'),
  );

  it.each([
    [{ enum: ['Prod', 'dev'] }, 1],
    [{ items: { const: 'Prod' } }, 1],
    [{ pattern: '^[A-Z]+-\\d+$' }, 1],
    [{ enum: ['Prod', 'prod', 1] }, 0],
    [{ pattern: '^[A-Z]?[a-z]+$' }, 0],
    [{ pattern: '^[^A-Z]+$' }, 0],
  ])('cannot have a schema that needs capitals: %j', (repo, faults) => {
    const schema = { arguments: { type: 'object', properties: { repo, branch: text, number: text } } };
    const found = (cases) => faultsIn({ tools: [toolInput(repoTool(cases, schema))] });
    expect(found(SAID)).toEqual(Array(faults).fill(expect.stringContaining('is always in lower case')));
    expect(found({ repo: 'keep' })).toEqual([]);
  });

  it.each([
    ['repo:Prod/Main', 'repo:prod/Main', true],
    ['repo:A%2FB/*', 'repo:a%2Fb/Main', true],
    ['repo:Prod/main', 'repo:prod/Main', false],
    ['Repo:prod/Main', 'repo:prod/Main', false],
    ['issue:A', 'issue:a', false],
  ])('and the permission %s on %s: %s', (pattern, resource, isCovered) =>
    expect(firstUncovered(may(pattern), 'orders', [resource], aTool(repoTool(SAID)))).toBe(
      isCovered ? undefined : resource,
    ),
  );

  it('that is a path is matched in any case at every depth', () => {
    const tool = aTool(repoTool(SAID, { normalize: { case: SAID, paths: ['repo'] } }));
    expect(firstUncovered(may('repo:A/B/C/Main'), 'orders', ['repo:a/b/c/Main'], tool)).toBeUndefined();
    expect(firstUncovered(may('repo:A/B/C/main'), 'orders', ['repo:a/b/c/Main'], tool)).toBeDefined();
  });
});

describe('a condition', () => {
  it.each([
    'args.repo == "prod"',
    '"prod" != args["repo"]',
    'args.repo in ["prod"]',
    '"prod" in args.repo',
    'args.repo.startsWith("prod")',
    'args.repo.matches("^prod")',
    'args.repo.split("-")[0] == "prod"',
    'args.repo.map(r, r + "!").exists(r, r == "prod!")',
    '[args].exists(a, a.repo == task.purpose)',
    '{"prod": true}[args.repo]',
    'args[args.note] == "prod"',
    '"repo:prod/main" in resources',
    'resources.exists(r, r.startsWith("repo:prod/"))',
    'resources[0].contains("prod")',
    'resources.exists(r, r.matches("^repo:p?rod"))',
  ])('needs the case of a resource to be said: %s', (when) => {
    expect(faultsOf(when, { branch: 'keep' })).toEqual([expect.stringContaining('case: {repo: lower}')]);
    expect(faultsOf(when, SAID)).toEqual([]);
  });

  it.each([
    'has(args.repo) && "repo" in args && size(args.repo) > 3 && args.repo != null',
    'args.note == "Prod" && args.number == 1 && string(args.number) == "1"',
    '"issue:1" in resources || resources.exists(r, r.startsWith("repo:")) || size(resources) > 1',
  ])('does not where case has no bearing: %s', (when) => expect(faultsOf(when)).toEqual([]));

  it.each([
    'args.repo == "Prod"',
    'args.repo in ["dev", "PROD"]',
    '["Prod"].exists(name, args.repo.endsWith(name))',
    'args.repo.matches("^Prod\\\\S")',
    'args.repo.matches("^[A-Z]+$")',
    '"repo:Prod/main" in resources',
    'resources.exists(r, r.startsWith("repo:Prod"))',
  ])('cannot compare a lowered argument with capitals: %s', (when) =>
    expect(faultsOf(when, SAID)).toEqual([expect.stringContaining('is always in lower case')]),
  );

  it.each([
    'args.branch == "Main" && "repo:a%2Fb/Main" in resources',
    'args.repo in ["prod", "Prod", "PROD"]',
    'args.repo.upperAscii() == "PROD" && args.repo == "Prod".lowerAscii()',
    'args.repo.matches("(?i)Prod") && args.repo.matches("[A-Za-z]\\\\D\\\\p{Lu}?")',
  ])('can have capitals elsewhere: %s', (when) => expect(faultsOf(when, SAID)).toEqual([]));

  it('of a risk level is held to the same', () => {
    const risk = [{ level: 'high', when: 'args.repo == "prod"' }];
    expect(faultsIn({ tools: [toolInput(repoTool(undefined, { risk }))] })).toEqual([
      expect.stringMatching(/^tools\[0\]\.risk\[0\]\.when: .*letter case/),
    ]);
  });
});
