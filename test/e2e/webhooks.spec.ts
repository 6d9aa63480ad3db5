import { createLocalJWKSet, flattenedVerify } from 'jose';
import { eventually } from '../support/stack.js';
import { refund } from './support/bundle.js';
import { json } from './support/downstream.js';
import { newDownstream, World } from './support/world.js';

test('a signed webhook announces a request with its link until it is taken, and reaches no unlisted address', async () => {
  const [chat, unlisted] = [await newDownstream(), await newDownstream()];
  chat.respond = (_, response) => json(response, {}, chat.received.length === 1 ? 503 : 200);
  const world = await World.create(
    (bundle) =>
      (bundle.webhooks = [
        { url: `${chat.url}/hook`, networks: ['127.0.0.0/8'] },
        { url: unlisted.url, networks: ['10.20.0.0/16'] },
      ]),
  );
  const held = await world.propose(await world.task(), refund('77.77', { text: 'Private' }));
  await eventually(() => chat.received.length >= 2);

  const [first, { text, headers, body }] = chat.received;
  expect(first.text).toBe(text);
  expect(text).not.toMatch(/Private|77\.77/);
  expect(body).toMatchObject({
    tenant: world.tenant,
    data: {
      approvalId: held.id,
      approvers: [{ user: 'rep' }],
      link: `${world.url}/console/approvals?intent=${held.intentId}`,
    },
  });
  const { keys } = (await world.http('GET', '/.well-known/jwks.json')).body;
  const [header, , signature] = headers['writ-signature'].split('.');
  const jws = { protected: header, payload: Buffer.from(text).toString('base64url'), signature };
  await expect(
    flattenedVerify(jws, createLocalJWKSet({ keys: keys.filter(({ service }) => service === 'approvals') })),
  ).resolves.toBeDefined();
  expect(unlisted.received).toEqual([]);
});
