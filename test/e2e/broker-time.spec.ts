import { randomUUID } from 'node:crypto';
import { connectBus, inspectCluster, useBrokerTime } from '#bus';
import { connection, describeKafka, eventually } from '../support/stack.js';

describeKafka("a record's time", () => {
  test("becomes the broker's on a topic of an earlier release, which keeps its other settings", async () => {
    const [{ kafka }, prefix] = [connection(), `old${randomUUID().slice(0, 8)}`];
    const config = { 'cleanup.policy': 'compact', 'retention.ms': '-1' };
    const bus = await connectBus(connection(), { onError: () => {} });
    await bus.ensureTopics([{ name: `${prefix}.authority`, config }], 1).finally(() => bus.close());

    await useBrokerTime(kafka, prefix);
    await eventually(async () =>
      expect((await inspectCluster(kafka, prefix, [])).topics).toMatchObject([
        { config: { ...config, 'message.timestamp.type': 'LogAppendTime' } },
      ]),
    );
  });
});
