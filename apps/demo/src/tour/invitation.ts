import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { HttpChannel } from '#client';
import { DEMO_ACCOUNTS, type DemoAccount } from '#contracts';
import { CLI, runCli } from '../cli.js';
import type { LocalTenant } from '../local-tenant.js';
import { REFUND_AGENT, TASK, USER } from './demo-tenant.js';

const quoted = (word: string): string =>
  /^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** Gives the console an account for each job, and leaves a request waiting for the approver. */
async function prepareConsole(tenant: LocalTenant): Promise<void> {
  const accounts: DemoAccount[] = [
    { label: 'Approver', user: USER, roles: [] },
    { label: 'Auditor', user: 'auditor', roles: ['auditor', 'auditor-sensitive'] },
    { label: 'Operator', user: 'operator', roles: ['operator', 'admin', 'policy-admin', 'auditor'] },
  ].map((account) => ({ ...account, tenant: tenant.id }));
  const file = join(tenant.directory, DEMO_ACCOUNTS, `${tenant.id}.json`);
  await mkdir(dirname(file), { recursive: true });
  await writeFile(`${file}.new`, JSON.stringify(accounts));
  await rename(`${file}.new`, file);

  const { workload } = await (await tenant.signIn(USER)).startTask(TASK);
  await workload.send({ tool: 'orders.get', arguments: { order: 'o-731' } });
  const permissions = [{ scopes: ['refunds:create'], resources: ['order:o-731'] }];
  const delegate = await workload.delegate({
    agent: REFUND_AGENT,
    permissions,
    maxEffect: 'high_impact',
    expiresIn: '1h',
  });
  const refund = {
    tool: 'refunds.create',
    arguments: { order: 'o-731', amount: '48.50' },
    reason: 'The kettle arrived with a cracked lid.',
  };
  await new HttpChannel({ url: tenant.connection.url }).post(delegate.workload.sign(refund));
}

/** Leaves the bundle and a fresh task in the data directory, and prints commands that use them. */
export async function invite(tenant: LocalTenant, bundle: string): Promise<void> {
  const { url } = tenant.connection;
  const folder = join(tenant.directory, 'demo');
  const taskFile = join(folder, 'task.yaml');
  const grantFile = join(folder, 'grant.json');
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, 'bundle.yaml'), bundle);
  await writeFile(taskFile, stringify(TASK));
  await rm(grantFile, { force: true });
  await runCli(['tasks', 'create', taskFile, '--out', grantFile], {
    WRIT_URL: url,
    WRIT_TOKEN: await tenant.token(USER),
  });

  await prepareConsole(tenant);

  const grant = `--grant ${quoted(grantFile)}`;
  const roles = '--role admin --role policy-admin --role operator --role auditor';
  console.log(`
A refund is waiting for your approval in the console: ${url}/console/

Writ is running at ${url}. Try it from another terminal:

  writ() { node ${quoted(CLI)} "$@"; }
  export WRIT_URL=${url}
  export WRIT_TOKEN=$(writ token --dir ${quoted(tenant.directory)} --tenant ${tenant.id} --user ${USER} ${roles})
  writ send orders.get order=o-731 ${grant}
  writ send refunds.create order=o-731 amount=5.00 ${grant} --id my-refund --timeout 2s
  writ approvals list
  writ audit search

Answer the refund with "writ approvals approve" and its id, then send it again to see the outcome.
The bundle and the task are in ${folder}. Ctrl-C stops everything.`);
}
