import { Topics } from '#contracts';
import { diagnoseCluster } from './kafka.js';

const specs = new Topics().sharedSpecs();

function diagnose(topic, { replicas = 3, ...settings }, more = {}) {
  const topics = specs.map(({ name, config }) => ({
    name,
    replicas: name === `writ.${topic}` ? replicas : 3,
    config: { ...config, 'min.insync.replicas': '2', ...(name === `writ.${topic}` && settings) },
  }));
  return diagnoseCluster({ topics, missingAcls: [], ...more }, specs).map(
    ({ level, message }) => `${level} ${message}`,
  );
}

test('a cluster that was provisioned on three brokers is sound, also if it keeps records for longer', () => {
  expect(diagnose('intents', {})).toEqual([]);
  expect(diagnose('intents', { 'retention.ms': '-1' })).toEqual([]);
});

test.each([
  ['intents', { 'min.insync.replicas': '1' }, 'unsafe writ.intents: losing one broker'],
  ['intents', { replicas: 1 }, 'unsafe writ.intents: losing one broker'],
  ['intents', { replicas: 2 }, 'note writ.intents: no replica is to spare'],
  ['intents', { 'unclean.leader.election.enable': 'true' }, 'unsafe writ.intents: unclean.leader'],
  ['intents', { 'retention.ms': '1000' }, 'unsafe writ.intents: retention.ms is 1000'],
  ['internal.authority', { 'cleanup.policy': 'compact,delete' }, 'cleanup.policy is compact,delete'],
  ['internal.authority', { 'min.compaction.lag.ms': '0' }, 'min.compaction.lag.ms is 0'],
  ['internal.issued', { 'retention.ms': '-1' }, 'unsafe writ.internal.issued: retention.ms is -1'],
])('%s with %j is named', (topic, settings, message) => {
  expect(diagnose(topic, settings)).toEqual([expect.stringContaining(message)]);
});

test('a cluster without an authorizer is unsafe', () => {
  expect(diagnose('intents', {}, { missingAcls: undefined })).toEqual([
    expect.stringMatching(/^unsafe .*no authorizer/),
  ]);
});
