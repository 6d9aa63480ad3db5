import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { eventually } from '../support/stack.js';
import { cliTenant } from './cli-tenant.js';

let cli;
beforeAll(async () => void (cli = await cliTenant()));
afterAll(() => cli.close());

test('a change is proposed, read and confirmed, and explains the denials that follow', async () => {
  await cli.createTask('grant.json');
  const guarded = { ...parse(cli.bundle), changes: { confirm: true } };
  const { version } = await cli.admin.applyBundle(guarded);
  const rules = [...(guarded.rules ?? []), { id: 'frozen', then: 'deny' }];
  const proposed = await cli.run('apply -', { input: JSON.stringify({ ...guarded, rules }) });
  expect(proposed.code).toBe(3);

  const second = { env: { WRIT_TOKEN: await cli.token('kim', ['policy-admin']) } };
  const shown = await cli.ok(/writ (bundle proposal \S+)/.exec(proposed.stdout)[1], second);
  expect(shown).toContain('added rules[frozen]\n  + id: frozen');
  const unread = await cli.run(/writ (bundle confirm \S+)/.exec(shown)[1], { ...second, input: 'no\n' });
  expect(unread).toMatchObject({ code: 1, stderr: expect.stringContaining('added rules[frozen]') });
  await cli.ok(/writ (bundle confirm .+)/.exec(shown)[1], second);
  expect(await cli.ok('bundle diff')).toContain(
    `From version ${version} to ${version + 1}:\nadded rules[frozen]`,
  );

  const layers = /user +passed\n[^]*rule frozen +denies[^]*floor +not reached/;
  expect(await cli.ok('explain call orders.get order=o-731 --grant grant.json')).toMatch(layers);
  const { intentId } = JSON.parse(
    (await cli.run('send orders.get order=o-731 --grant grant.json --json')).stdout,
  );
  await eventually(() => cli.admin.auditRecord(intentId));
  expect(await cli.ok(`explain intent ${intentId}`)).toMatch(layers);
}, 90_000);
