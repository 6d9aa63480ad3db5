import { generateKeyPairSync } from 'node:crypto';
import { openHandout, Receiver, TokenRefused, Workload } from '#client';
import { publicPart } from '#crypto';
import { note, on, read } from './support/bundle.js';
import { json } from './support/downstream.js';
import { signerOf } from './support/inside.js';
import { problem, World } from './support/world.js';

const receiverOf = ({ url, tenant }, other = {}) =>
  new Receiver({ issuer: url, tenant, audience: 'shop-api', ...other });
const useWrit = ({ connectors }) => void (connectors[0].auth = { kind: 'writ' });

async function expectRefused(verifying, why) {
  await expect(verifying).rejects.toBeInstanceOf(TokenRefused);
  await expect(verifying).rejects.toThrow(why);
}

test("Writ's token names the chain and the effect, and no other audience takes it", async () => {
  const world = await World.create(useWrit);
  const clerk = await world.delegate(await world.delegate(await world.task(), { maxDepth: 1 }), {
    agent: 'clerk',
  });
  world.shop.respond = ({ headers }, response) => json(response, { id: 'x-1', echo: headers.authorization });
  const reply = await clerk.workload.send(note('Café'));
  const [{ method, url, text: body, headers }] = world.shop.received;
  const [receiver, token, request] = [receiverOf(world), headers.authorization, { method, url, body }];

  const claims = await receiver.verify(token, {
    tool: 'notes.add',
    request,
    arguments: note('Café').arguments,
  });
  expect(claims).toMatchObject({
    ...{ iss: world.url, tenant: world.tenant, sub: 'rep', aud: 'shop-api', txn: reply.intentId },
    jti: (await world.record(reply)).credential.issuanceId,
    authorization_details: [
      { actions: ['notes.add'], resources: ['order:o-1'], arguments: { text: 'Café' } },
    ],
  });
  expect(claims.act).toEqual({ sub: 'clerk', act: { sub: 'specialist', act: { sub: 'assistant' } } });
  expect(claims.exp - claims.iat).toBe(120);
  await expectRefused(receiver.verify(reply.result.body.echo), 'refused');

  await expectRefused(receiverOf(world, { audience: 'payroll' }).verify(token), '"aud"');
  await expectRefused(receiverOf(world, { tenant: 'another' }).verify(token), 'another tenant');
  await expectRefused(
    receiverOf(world, { url: world.url, issuer: 'https://writ.example' }).verify(token),
    '"iss"',
  );
  await expectRefused(receiver.verify(token, { tool: 'orders.get' }), 'another tool');
  await expectRefused(receiver.verify(token, { arguments: {} }), 'other arguments');
  await expectRefused(receiver.verify(token, { request: { ...request, body: '{}' } }), 'another body');
  await expectRefused(receiver.verify(token, { request: { ...request, url: `${url}?a=1` } }), 'another path');
  await expectRefused(receiver.verifyIdentity(token), '"typ"');
  await expectRefused(receiver.verify(undefined), 'not a JWT');
  await expectRefused(receiver.verify(signerOf('audit').signJwt('at+jwt', claims)), 'credentials service');
  await expectRefused(
    receiver.verify(signerOf('credentials').signJwt('at+jwt', { ...claims, exp: 1 })),
    '"exp"',
  );

  const long = note('x'.repeat(100_000));
  await clerk.workload.send(long);
  const { authorization } = world.shop.received[1].headers;
  expect(authorization.length).toBeLessThan(4096);
  await receiver.verify(authorization, { arguments: long.arguments });
});

test('a shared credential goes with a signed identity, which is no access token', async () => {
  const world = await World.create(({ connectors }) => void (connectors[0].identityHeader = 'X-Caller'));
  await (await world.task()).workload.send(read());
  const [{ method, url, headers }] = world.shop.received;
  expect(headers.authorization).toBe(`Bearer ${world.secret}`);
  const claims = await receiverOf(world).verifyIdentity(headers['x-caller'], { request: { method, url } });
  expect(claims).toMatchObject({ sub: 'rep', act: { sub: 'assistant' } });
  await expectRefused(receiverOf(world).verify(headers['x-caller']), '"typ"');
});

test("a credential tool's token opens only with the workload's key, and serves only its scope", async () => {
  const handOut = (bundle, credential) => Object.assign(bundle.tools[0], { request: undefined, credential });
  const world = await World.create();
  await expect(world.apply((bundle) => handOut(bundle, { access: 'read' }))).rejects.toMatchObject(
    problem(400, 'invalid_request', 'kind: writ'),
  );
  await world.apply(useWrit);
  await expect(world.apply((bundle) => handOut(bundle, {}))).rejects.toMatchObject(
    problem(400, 'invalid_request', 'cannot be read'),
  );
  await world.apply((bundle) => handOut(bundle, { access: 'read', expiresIn: '15m' }));

  const key = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ format: 'jwk' });
  const grant = await world.rep.createTask({
    ...{ agent: 'assistant', integration: 'helpdesk', purpose: 'Read', key: publicPart(key) },
    ...{ permissions: on('order:o-1'), maxEffect: 'read', expiresIn: '10m' },
  });
  const holders = [
    await world.task({ expiresIn: '10m' }),
    { grant, key, workload: new Workload({ url: world.url, grant: grant.id, key }) },
  ];
  const receiver = receiverOf(world);
  for (const [index, holder] of holders.entries()) {
    const reply = await holder.workload.send(read());
    await expect(openHandout(reply, holders[1 - index].key)).rejects.toThrow('not sealed to this key');
    const { token: secret, sign, expiresAt } = await openHandout(reply, holder.key);
    expect(Date.parse(expiresAt)).toBeLessThanOrEqual(Date.parse(holder.grant.expiresAt));

    const [token, payload] = [secret.reveal(), 'GET /orders/o-1'];
    const use = {
      access: 'read',
      scope: 'orders:get',
      resources: ['order:o-1'],
      payload,
      signature: sign(payload),
    };
    expect(await receiver.verifyHandout(token, use)).toMatchObject({ sub: 'rep', task: holder.grant.task });
    await expectRefused(receiver.verifyHandout(token, { ...use, access: 'write' }), 'only read');
    await expectRefused(receiver.verifyHandout(token, { ...use, scope: 'notes:add' }), 'another scope');
    await expectRefused(
      receiver.verifyHandout(token, { ...use, resources: ['order:o-2'] }),
      'other resources',
    );
    await expectRefused(receiver.verifyHandout(token, { ...use, payload: 'GET /' }), 'not signed');
    await expectRefused(receiver.verify(token), '"typ"');
  }
  await world.expectDenied(holders[1].workload.send(read('o-2')), 'outside_authority');
});
