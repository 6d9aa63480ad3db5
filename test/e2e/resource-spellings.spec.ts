import { on } from './support/bundle.js';
import { problem, World } from './support/world.js';

const permissions = on('file:public/**', 'repo:Prod/*', 'repo:dev/Main');

const tool = (name, resource, request, more = {}) => ({
  name,
  connector: 'shop',
  category: 'read',
  scope: 'orders:get',
  resources: [resource],
  arguments: { type: 'object', properties: { name: {}, repo: {}, branch: {} } },
  request: { method: 'GET', path: '/files', ...request },
  ...more,
});

async function holding(...tools) {
  const world = await World.create((bundle) => bundle.tools.push(...tools));
  await Promise.all([world.putUser('rep', { permissions }), world.putAgent('assistant', { permissions })]);
  const { workload } = await world.task({ permissions });
  return { world, send: (name, values) => workload.send({ tool: name, arguments: values }) };
}

test('no spelling of a dot segment leaves a permitted folder, wherever the argument is sent', async () => {
  const { world, send } = await holding(
    tool('query', 'file:public/{name}'),
    tool('path', 'file:public/{name}', { path: '/files/{name}' }),
    tool('body', 'file:public/{name}', { method: 'POST' }),
    tool('header', 'file:public/{name}', { headers: { 'X-File': 'name' } }),
    tool('declared', 'file:{name}', {}, { normalize: { paths: ['name'] } }),
  );
  const disguised = ['..\\hr', '%2e%2e%2fhr', '%252e%252e/hr', '..;/hr', '.. /hr', '\uff0e\uff0e\uff0fhr'];
  const calls = [
    ...['query', 'path', 'body', 'header'].map((each) => [each, '../hr/a.txt']),
    ['body', ['a.txt', '..']],
    ...disguised.flatMap((name) => [
      ['query', name],
      ['declared', `public/${name}`],
    ]),
  ];
  const replies = await Promise.all(calls.map(([each, name]) => send(each, { name })));
  expect(replies.map(({ reason }) => reason.code)).toEqual(calls.map(() => 'invalid_arguments'));
  expect((await send('declared', { name: 'public/../hr/a.txt' })).reason.code).toBe('outside_authority');
  expect(
    await world.admin.authzen.evaluate({
      subject: { type: 'user', id: 'rep' },
      action: { name: 'query' },
      resource: { type: 'file', id: '../hr/a.txt' },
    }),
  ).toMatchObject({ decision: false, context: { reason: { code: 'invalid_arguments' } } });

  await send('query', { name: 'v1.2..v1.3' });
  await send('declared', { name: 'hr/../public/./a.txt' });
  expect(world.shop.received.map(({ url }) => url)).toEqual([
    '/v2/files?name=v1.2..v1.3',
    '/v2/files?name=public%2Fa.txt',
  ]);
});

test('a rule on a resource needs its letter case settled, and then no spelling passes it', async () => {
  const { world, send } = await holding(tool('repo', 'repo:{repo}/{branch}'));
  const guard = (when, cases?) =>
    world.apply((bundle) => {
      bundle.tools.at(-1).normalize = cases && { case: cases };
      bundle.rules = [{ id: 'guard', tools: ['repo'], when, then: 'deny' }];
    });
  const cases = { repo: 'lower', branch: 'keep' };
  const refusal = (words) => problem(400, 'invalid_request', words);
  await expect(guard('args.repo == "prod"')).rejects.toMatchObject(refusal('case: {repo: lower}'));
  await expect(guard('args.repo == "Prod"', cases)).rejects.toMatchObject(refusal('always in lower case'));
  await guard('args.repo == "prod" && args.branch == "main"', cases);

  const { record } = await world.expectDenied(
    send('repo', { repo: 'PROD', branch: 'main' }),
    'denied_by_rule',
  );
  expect(record.resources).toEqual(['repo:prod/main']);
  await world.expectDenied(send('repo', { repo: 'dev', branch: 'main' }), 'outside_authority');
  await send('repo', { repo: 'pRoD', branch: 'Next' });
  expect(world.shop.received.map(({ url }) => url)).toEqual(['/v2/files?repo=prod&branch=Next']);
});
