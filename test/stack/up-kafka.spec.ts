import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { listen, newTopic, say, useBuses } from '../bus/harness.js';
import {
  connection,
  describeKafka,
  eventually,
  startStack,
  temporaryDirectory,
  type TestStack,
} from '../support/stack.js';
import { asOrdinaryUser } from './ordinary-user.js';
import { descendantsOf, expectGone, killAndAwait, processes } from './processes.js';
import { askAsAdmin, storeUser } from './users.js';

describeKafka('writ up on Kafka and PostgreSQL, as an ordinary user', () => {
  let folder: string, start: () => Promise<TestStack>, stack: TestStack;
  const open = useBuses(() => stack.connection());

  beforeAll(async () => {
    folder = temporaryDirectory();
    const { home, options } = asOrdinaryUser(folder);
    start = () => startStack([], { ...options, directory: join(home, 'a "stack", très bien') });
    stack = await start();
  });
  afterAll(async () => {
    await stack?.stop();
    rmSync(folder, { recursive: true });
  });

  test('says that it took Kafka, and runs nothing as root', () => {
    expect(stack.output()).toMatch(/^Mode: kafka /);
    expect(descendantsOf(stack.process.pid!).map(({ uid }) => uid)).not.toContain(0);
  });

  test('puts no password on a command line', () => {
    const commands = processes()
      .map(({ args }) => args)
      .join('\n');
    expect(commands).toContain('kafka.Kafka');
    for (const { kafka, postgres } of [stack.connection(), connection()]) {
      expect(commands).not.toContain(kafka.sasl.password);
      expect(commands).not.toContain(new URL(postgres).password);
    }
  });

  test('restarts a killed broker, and a reader and a publisher go on by themselves', async () => {
    const bus = await open();
    const topic = await newTopic(bus);
    const reader = await listen(bus, { topic, from: 'start' });
    await say(bus, topic, 'before');
    await reader.upTo('before');
    await killAndAwait(stack, 'kafka');
    await eventually(() => say(bus, topic, 'after'));

    expect((await reader.upTo('after')).slice(0, 2)).toEqual(['before', 'after']);
    expect(await eventually(() => storeUser(stack.connection(), 'after-kafka'))).toMatchObject({
      active: true,
    });
  });

  test('restarts a killed PostgreSQL', async () => {
    await killAndAwait(stack, 'postgres');
    expect(await eventually(() => storeUser(stack.connection(), 'after-postgres'))).toMatchObject({
      active: true,
    });
  });

  test('starts again at once after SIGKILL, with its data, and then stops cleanly', async () => {
    await storeUser(stack.connection(), 'survivor');
    const orphans = descendantsOf(stack.process.pid!);
    await stack.stop('SIGKILL');
    stack = await start();
    expect(await askAsAdmin(stack.connection(), '/v1/users/survivor')).toMatchObject({ active: true });

    const children = descendantsOf(stack.process.pid!);
    expect(await stack.stop()).toMatchObject({ code: 0, stderr: '' });
    await expectGone([...orphans, ...children]);
  });
});
