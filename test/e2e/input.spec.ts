import kafkajs from 'kafkajs';
import { stringify } from 'yaml';
import { LIMITS } from '#contracts';
import { Signer } from '#crypto';
import { CODECS } from '../bus/codecs.js';
import { connection, describeKafka, eventually } from '../support/stack.js';
import { note, refund } from './support/bundle.js';
import { deadLetters, tap } from './support/inside.js';
import { afterTest, problem, World } from './support/world.js';

const signBytes = ({ key, grant }, payload) => ({
  payload,
  signature: new Signer(key, grant.id).signBytes(payload),
});
const asRecord = ({ payload, signature }) => ({
  topic: 'writ.intents',
  partition: 0,
  value: payload,
  signature,
});

test('what cannot be read or authenticated gets a problem or a dead letter that names the cause', async () => {
  const world = await World.create();
  const task = await world.task();
  const bury = await deadLetters(world);
  const valid = task.workload.sign(note());
  const unsecured = `${Buffer.from(JSON.stringify({ alg: 'none', kid: task.grant.id })).toString('base64url')}..`;

  for (const [signed, status, cause] of [
    [{ payload: valid.payload }, 401, 'writ-signature header is missing'],
    [{ ...valid, signature: unsecured }, 401, 'not a detached JWS'],
    [{ ...valid, payload: `${valid.payload} ` }, 401, 'not made over these bytes'],
    [signBytes({ ...task, grant: { id: 'nobody' } }, valid.payload), 401, 'not the id of a grant'],
    [task.workload.sign(note('x'.repeat(LIMITS.requestBytes))), 413, '256 KiB'],
    [signBytes(task, '{"id": '), 400, 'not JSON'],
    [signBytes(task, '['.repeat(100_000)), 400, 'nested more than'],
    [signBytes(task, Buffer.from([0x22, 0xff, 0x22])), 400, 'not UTF-8'],
    [signBytes(task, '{"type": "writ.intent.v1"}'), 400, 'id: is required'],
  ]) {
    const answer = await world.post('/v1/intents', signed);
    expect(answer).toMatchObject({ status, body: { status, detail: expect.stringContaining(cause) } });
    expect(answer.headers.get('content-type')).toContain('application/problem+json');
    expect((await bury(asRecord(signed))).message).toContain(cause);
  }
  expect(world.shop.received).toEqual([]);
  expect((await world.send(task, valid)).status).toBe('succeeded');
});

test('valid, malformed, null-valued, valid: two dead letters and two outcomes', async () => {
  const world = await World.create();
  const task = await world.task();
  const [letters, outcomes] = [await tap(world, 'dead-letters'), await world.events('outcomes')];
  const [{ offset }] = await world.bus.publish(
    [task.workload.sign(note('1')), { payload: '{{' }, { payload: null }, task.workload.sign(note('2'))].map(
      asRecord,
    ),
  );
  await eventually(() => {
    expect(outcomes.map(({ data }) => data.status)).toEqual(['succeeded', 'succeeded']);
    // Other specs make dead letters too.
    const places = letters.map((text) => JSON.parse(text).data);
    const buried = [0, 1, 2, 3].filter((index) =>
      places.some(
        ({ topic, partition, offset: at }) =>
          topic === 'writ.intents' && partition === 0 && at === offset + index,
      ),
    );
    expect(buried).toEqual([1, 2]);
  });
});

test.each([
  ['a number that would be rounded', '"items":0.10000000000000000001', 'cannot be kept exactly'],
  ['half an emoji', '"text":"\\ud83d"', 'half a character'],
  ['a key twice', '"amount":"1.00"', 'duplicate key'],
])('an intent with %s is denied by name, and audited', async (_, member, cause) => {
  const world = await World.create();
  const task = await world.task();
  const payload = task.workload.sign(refund()).payload.replace('"arguments":{', `$&${member},`);
  const { body } = await world.post('/v1/intents', signBytes(task, payload));
  expect((await world.expectDenied(body, 'invalid_intent')).reason.message).toContain(cause);
});

test('a NUL in an argument is kept exactly, through approval, the request, the result and the record', async () => {
  const world = await World.create();
  world.shop.respond = ({ body }, response) =>
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ id: 'x-1', ...body }));
  const text = 'a\0b 😀';
  const reply = await world.approved(await world.task(), refund('1', { text }));
  expect([world.shop.received[0].body.text, reply.result.body.text]).toEqual([text, text]);
  expect((await world.record(reply)).arguments.text).toBe(text);
});

test('arguments that the schema does not allow are denied by name, even one named with a NUL', async () => {
  const world = await World.create();
  const task = await world.task();
  for (const [intent, cause] of [
    [note('x', { urgent: true }), 'arguments.urgent'],
    [note('x', { 'a\0b': true }), "is not in the tool's schema"],
    [refund('1.005'), 'arguments.amount'],
    [refund('-1'), 'arguments.amount'],
  ]) {
    expect(
      (await world.expectDenied(world.send(task, intent), 'invalid_arguments')).reason.message,
    ).toContain(cause);
  }
});

test('a schema that never ends denies with policy_error, and a reason names no key of a map', async () => {
  const world = await World.create(({ tools }) => {
    tools[2].arguments.$defs = { loop: { anyOf: [{ type: 'string' }, { $ref: '#/$defs/loop' }] } };
    tools[2].arguments.properties.deep = { $ref: '#/$defs/loop' };
    tools[2].arguments.properties.names = { additionalProperties: { type: 'string' } };
  });
  const task = await world.task();
  await world.expectDenied(task.workload.send(note('x', { deep: 1 })), 'policy_error');
  const mapped = world.send(task, note('x', { names: { 'private@shop.example': 1 } }));
  expect((await world.expectDenied(mapped, 'invalid_arguments')).reason.message).toContain(
    'arguments.names.*:',
  );
});

test('an id that Writ never issued is not found', async () => {
  const { admin } = await World.create();
  for (const ask of ['approval', 'revocation', 'task', 'auditRecord']) {
    await expect(admin[ask]('nothing')).rejects.toMatchObject(problem(404, 'not_found'));
  }
});

describe('a bundle', () => {
  test('in YAML with a BOM and CRLF is the same bundle', async () => {
    const world = await World.create();
    const saved = `\uFEFF${stringify(world.bundle).replaceAll('\n', '\r\n')}`;
    expect(await world.admin.applyBundleSource(saved, 'yaml')).toEqual({ version: 1 });
  });

  test('with a fault is refused by name, and the active one stays', async () => {
    const world = await World.create();
    for (const [change, cause] of [
      [(b) => (b.tools[0].catgory = 'read'), 'unknown field tools[0].catgory'],
      [(b) => b.tools.push(b.tools[0]), '"orders.get" appears twice'],
      [(b) => delete b.tools[4].money, 'a funds tool needs money'],
      [(b) => (b.tools[0].arguments.$schema = 'http://json-schema.org/draft-04/schema#'), 'draft-04'],
      [(b) => b.rules.push({ id: 'r', when: 'args.', then: 'deny' }), 'rules[0].when: not CEL'],
    ]) {
      await expect(world.apply(change)).rejects.toMatchObject(problem(400, 'invalid_request', cause));
    }
    expect((await world.admin.bundle()).version).toBe(1);
  });
});

describeKafka('another Kafka client', () => {
  test('may compress with any codec, and set no key', async () => {
    const world = await World.create();
    const { workload } = await world.task();
    const kafka = new kafkajs.Kafka({ ...connection().kafka, logLevel: kafkajs.logLevel.NOTHING });
    const producer = kafka.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
    await producer.connect();
    afterTest(() => producer.disconnect());

    for (const { name, compression } of CODECS) {
      const { payload: value, signature } = workload.sign(note(name));
      await producer.send({
        topic: 'writ.intents',
        compression,
        messages: [{ value, headers: { 'writ-signature': signature } }],
      });
    }
    await eventually(() =>
      expect(world.shop.received.map(({ body }) => body.text).sort()).toEqual([
        'GZIP',
        'LZ4',
        'Snappy',
        'ZSTD',
      ]),
    );
  });
});
