import { expect, test } from '@jest/globals';
import { writ } from '../support/stack.js';
import { problem, World } from './support/world.js';

const URGENT = { id: 'urgent', tools: ['orders.get'], then: 'deny' };
const POLICY_ADMIN = { roles: ['policy-admin'] };
const stale = (base, active) => problem(409, 'stale_base', `version ${base}, but version ${active}`);

test('a change, a proposal or a confirmation on a version that is no longer active is refused', async () => {
  const world = await World.create();
  const { admin, bundle: first } = world;
  await world.apply(({ rules }) => rules.push(URGENT));

  await expect(admin.applyBundle(first, { base: 1 })).rejects.toMatchObject(stale(1, 2));
  await expect(admin.applyBundle(first, { base: 0 })).rejects.toMatchObject(stale(0, 2));
  await expect(admin.bundles.rollback(1, { base: 1 })).rejects.toMatchObject(stale(1, 2));
  await expect(admin.bundles.rollback(1, { base: -1 })).rejects.toMatchObject(
    problem(400, 'invalid_request', 'base'),
  );

  const racing = await Promise.allSettled(
    ['a', 'b', 'c'].map((id) =>
      admin.applyBundle({ ...first, rules: [{ ...URGENT, id }], changes: { confirm: true } }, { base: 2 }),
    ),
  );
  expect(racing.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected', 'rejected']);

  await expect(admin.applyBundle(first, { base: 2 })).rejects.toMatchObject(stale(2, 3));
  expect(await admin.bundles.proposals().all()).toEqual([]);
  const { id, digest } = (await admin.bundles.rollback(1, { base: 3 })).proposal;
  const { bundles: kim } = await world.signIn('kim', POLICY_ADMIN);
  await expect(kim.confirm(id, { digest, base: 2 })).rejects.toMatchObject(stale(2, 3));
  expect(await kim.confirm(id, { digest, base: 3 })).toMatchObject({ version: 4 });
});

test('writ shows what a rollback changes, and shows it afresh when the base is stale', async () => {
  const world = await World.create();
  const input = JSON.stringify(world.bundle);
  await world.apply(({ rules }) => rules.push(URGENT));
  const env = { WRIT_URL: world.url, WRIT_TOKEN: await world.token('kim', POLICY_ADMIN) };

  const [applied, refused] = await Promise.all([
    writ(['apply', '-', '--base', '1'], { env, input }),
    writ(['bundle', 'rollback', '1', '--base', '1'], { env }),
  ]);
  expect(applied).toMatchObject({ code: 1, stderr: expect.stringContaining('but version 2') });
  expect(refused).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/No differences.*From version 2 to 1:\nremoved rules\[urgent\].*--base 2/s),
  });
  expect((await world.admin.bundle()).version).toBe(2);

  expect(await writ(['bundle', 'rollback', '1'], { env })).toMatchObject({
    code: 0,
    stdout: 'Bundle version 3 is active.\n',
    stderr: expect.stringContaining('removed rules[urgent]'),
  });
});
