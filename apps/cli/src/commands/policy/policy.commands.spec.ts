import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it, jest } from '@jest/globals';
import { parse } from 'yaml';
import { fromWindows, NON_ASCII } from '../../../../../test/support/saved.js';
import { Command } from '../command.js';
import { addPolicyCommands } from './policy.commands.js';

const [BUNDLE, SCENARIOS] = ['docs/examples/bundle.yaml', 'docs/examples/scenarios.yaml'];
const [bundle, scenarios] = [BUNDLE, SCENARIOS].map((file) => readFileSync(file, 'utf8'));
const folder = mkdtempSync(join(tmpdir(), 'writ-policy-'));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

async function writ(...args) {
  const log = jest.spyOn(console, 'log').mockImplementation(() => {});
  const program = new Command();
  addPolicyCommands(program);
  try {
    await program.parseAsync(args, { from: 'user' });
    const printed = log.mock.calls.join('\n');
    return { code: process.exitCode ?? 0, printed, data: args.includes('--json') && JSON.parse(printed) };
  } finally {
    process.exitCode = undefined;
    log.mockRestore();
  }
}

/** The word at each place, as an editor would find it. */
function wordsAt(text, places) {
  const lines = text.replace('\uFEFF', '').split(/\r\n?|\n/);
  return places.map(({ line, column }) => /^["']?([\w*]*)/.exec(lines[line - 1].slice(column - 1))[1]);
}

it('the example in the docs is sound, and its scenarios pass', async () => {
  expect(await writ('check', '--strict', BUNDLE)).toMatchObject({ code: 0 });
  expect(await writ('test', SCENARIOS)).toMatchObject({ code: 0, printed: '10 calls passed and 0 failed.' });
});

describe('writ check', () => {
  const faulty = bundle
    .replace('category: read', 'category: reed')
    .replace('message:', 'mesage:')
    .replace('money.minor', 'money.minr')
    .replace(
      'when: has(actor.record) && actor.record',
      'when: >-\n      has(actor.record) &&\n      actr.record',
    )
    .replace('tools: [orders.get]', 'tools: [orders.got]');

  it.each([
    ['a.yaml', faulty],
    ['windows.yaml', `\uFEFF${faulty.replaceAll('\n', '\r\n')}`],
    ['cr.yaml', faulty.replaceAll('\n', '\r')],
    ['a.json', JSON.stringify(parse(faulty), null, '\t')],
    ['line.json', JSON.stringify(parse(faulty))],
  ])('points at every fault of %s', async (name, text) => {
    const { code, data } = await writ('check', '--json', file(name, text));
    expect([code, ...wordsAt(text, data.diagnostics)]).toEqual([
      1,
      'category',
      'minr',
      'mesage',
      'actr',
      'tools',
    ]);
  });

  it.each([
    ['twice.yaml', 'tools: []\ntools: []\nrules: *gone\n', ['tools', '*gone']],
    ['twice.json', '{\n "tools": [],\n "rules": [], "rules": []}', ['rules']],
    ['comma.json', '{\n "tools": []\n "rules": []}', ['rules']],
    ['merged.yaml', 'rules:\n- &a {id: a, then: deny, when: mony}\n- {<<: *a, id: b}', ['mony', 'mony']],
  ])('points into %s', async (name, text, words) => {
    expect(wordsAt(text, (await writ('check', '--json', file(name, text))).data.diagnostics)).toEqual(words);
  });

  it('fails on a warning only when strict, and goes on past a missing file', async () => {
    const warned = file('warned.yaml', bundle.replace('money.minor', 'task.attributes.minor'));
    expect(await writ('check', warned)).toMatchObject({ code: 0 });
    expect(await writ('check', '--strict', warned)).toMatchObject({ code: 1 });
    expect(await writ('check', '--json', join(folder, 'absent'), warned)).toMatchObject({
      code: 1,
      data: { errors: 1, warnings: 1 },
    });
  });
});

describe('writ test', () => {
  it("reads YAML's timestamps", async () => {
    const spaced = file('spaced.yaml', scenarios.replaceAll('31T', '31 '));
    expect(await writ('test', spaced, '--bundle', BUNDLE)).toMatchObject({ code: 0 });
  });

  it('reads a 64-bit id as a number, with every digit', async () => {
    const tool = { name: 'posts.get', category: 'read', scope: 'orders:read' };
    const written = parse(bundle);
    written.tools.push({
      ...tool,
      connector: written.tools[0].connector,
      resources: ['order:{id}'],
      arguments: { type: 'object', properties: { id: { type: 'integer' } } },
      request: { method: 'GET', path: '/posts/{id}' },
    });
    written.rules.push({
      id: 'hidden',
      tools: [tool.name],
      when: 'args.id == 1790000000000000123',
      then: 'deny',
    });
    const calls = `  - name: ids
    calls:
      - { tool: posts.get, arguments: { id: 1790000000000000123 }, expect: { rule: hidden } }
      - { tool: posts.get, arguments: { id: 1790000000000000124 }, expect: { verdict: allow } }
`;
    const path = file('ids.yaml', scenarios.replace(/(?<=\nscenarios:\n).*/s, calls));
    expect(await writ('test', path, '--bundle', file('ids.json', JSON.stringify(written)))).toMatchObject({
      printed: '2 calls passed and 0 failed.',
    });
  });

  it('reads scenarios and their bundle from Windows, with any text in them and in their names', async () => {
    const saved = (text) => fromWindows(text.replaceAll('o-1', NON_ASCII));
    file('règles.yaml', saved(bundle));
    const path = file('scénarios.yaml', saved(scenarios.replace('bundle.yaml', 'règles.yaml')));
    expect(await writ('test', '--json', path)).toEqual(await writ('test', '--json', SCENARIOS));
  });

  it('names the line of each call that a changed bundle decides otherwise', async () => {
    const { code, data } = await writ(
      'test',
      '--json',
      SCENARIOS,
      '--bundle',
      file('lax.yaml', bundle.replace('50000', '60000')),
    );
    expect([code, data.failures]).toMatchObject([
      2,
      [{ file: SCENARIOS, mismatches: ['expected rule large-refunds, but got none'] }],
    ]);
    expect(scenarios.split('\n')[data.failures[0].line - 1]).toContain('rule: large-refunds');
  });

  it.each([
    ['{ consent: true }', '{ concent: true }', 'concent', 'unknown field'],
    ['{ consent: true }', '{}', 'expect', 'must expect something'],
    ['principal: rep', 'principal: nobody', 'principal', 'there is no user'],
    ['delegatesTo: [clerk]', 'delegatesTo: []', 'agent', 'is not in the delegatesTo'],
  ])('refuses scenarios where %s is %s', async (from, to, word, message) => {
    const text = scenarios.replace(from, to);
    const { code, data } = await writ('test', '--json', file('faulty.yaml', text), '--bundle', BUNDLE);
    expect([code, wordsAt(text, data.errors)[0], data.errors[0].message]).toEqual([
      1,
      word,
      expect.stringContaining(message),
    ]);
  });
});

it('writ explain shows how far a call came', async () => {
  const { data } = await writ(
    'explain',
    'scenario',
    '--json',
    SCENARIOS,
    'a delegate keeps to its order and its hour',
  );
  expect(data.explanations[0].layers.slice(2, 8).map(({ layer, result }) => `${layer} ${result}`)).toEqual([
    'user passed',
    'agent passed',
    'task passed',
    'agent passed',
    'delegation denies',
    'separation not reached',
  ]);
});
