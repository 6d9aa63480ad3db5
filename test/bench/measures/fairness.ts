import { randomBytes } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { HttpChannel } from '#client';
import { CLOUD_EVENT_TYPE, SIGNATURE_HEADER } from '#contracts';
import { manyTools } from '../many-tools.js';
import { median } from '../pump.js';
import { bundleFor, TOOL } from '../workload.js';
import { withWrit, Writ } from '../writ.js';

const PAUSE = 100;
const QUADRATIC = 'args.ids.exists(a, args.ids.filter(b, b == a).size() > 1)';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const large = () => randomBytes(150_000).toString('base64url');

/** Resolves with the refusal's words, and fails unless they match. */
async function refused(attempt, expected) {
  const words = await attempt.then(
    () => 'It was accepted.',
    ({ message }) => message,
  );
  if (!expected.test(words)) throw new Error(`Expected ${expected}, and got: ${words.slice(0, 500)}`);
}

/** Every call must succeed, and arrive once. */
const sendAll = (a, intents) => () =>
  a.downstream.witness(async () => {
    await Promise.all(intents.map((intent) => a.call(['reply', 'record'], intent)));
    return { count: intents.length };
  });

/** Each prepares what tenant A will do, and returns the doing of it. */
const CASES = {
  nothing: () => () => setTimeout(3000),
  '10,000 intents at once': (a) =>
    sendAll(
      a,
      times(10_000, () => a.sign()),
    ),
  'an export of its audit': (a) => async () => text(await a.admin.ledger.evidence()),
  'a replay of its audit': (a) => () => a.admin.reports.replay({}),
  '50 calls with 200 KB each way': (a) => {
    a.downstream.padding = large();
    return sendAll(
      a,
      times(50, () => a.sign({ memo: large() })),
    );
  },
  'a bundle of 1,215 tools': (a) => async () => {
    await a.admin.applyBundle(manyTools(a.downstream.url));
    await a.call();
  },
  'one more rule in that bundle': (a) => async () => {
    const bundle = manyTools(a.downstream.url);
    bundle.rules.push({ id: 'more', tools: [TOOL], when: 'money.minor > 90000', then: 'deny' });
    await a.admin.applyBundle(bundle);
    await a.call();
  },
  '50 calls of 3,000 integers under a quadratic rule': async (a) => {
    const bundle = bundleFor(a.downstream.url);
    bundle.tools[0].arguments.properties.ids = { type: 'array', items: { type: 'integer' } };
    bundle.rules.push({ id: 'no-doubles', tools: [TOOL], when: QUADRATIC, then: 'deny' });
    await a.admin.applyBundle(bundle);
    const intents = times(50, () => a.sign({ ids: times(3000, (n) => n) }));
    return () =>
      Promise.all(intents.map((intent) => refused(a.call(['reply'], intent), /policy_error.*no-doubles/)));
  },
  'deeply nested YAML': (a) => () =>
    refused(
      a.admin.applyBundleSource(`tools: ${'['.repeat(100_000)}${']'.repeat(100_000)}`, 'yaml'),
      /nested more than 64 levels/,
    ),
  'an intent of 30 MB': (a) => {
    const intent = a.sign({ memo: 'x'.repeat(30_000_000) });
    const { url } = a.stack.connection();
    // The SDK refuses it unsent, so the gateway gets it from a plain client.
    const post = async () => {
      const headers = { 'content-type': CLOUD_EVENT_TYPE, [SIGNATURE_HEADER]: intent.signature };
      const answer = await fetch(`${url}/v1/intents`, { method: 'POST', headers, body: intent.payload });
      if (!answer.ok) throw new Error(await answer.text());
    };
    return async () => {
      await refused(post(), /256 KiB/);
      await refused(new HttpChannel({ url }).post(intent), /256 KiB/);
    };
  },
};

/** B's calls, one at a time, for as long as A's work lasts. */
async function beside(b, work) {
  const [start, taken] = [performance.now(), []];
  let isOver = false;
  const working = work().finally(() => (isOver = true));
  const calling = async () => {
    while (!isOver) {
      const began = performance.now();
      await b.call();
      taken.push(performance.now() - began);
      await setTimeout(PAUSE);
    }
  };
  await Promise.all([working, calling()]);
  return {
    seconds: (performance.now() - start) / 1000,
    calls: taken.length,
    median: median(taken),
    slowest: Math.max(...taken),
  };
}

/** How long one tenant's calls take, in milliseconds, while another does all that it can to delay them. */
export const fairness = ({ log }) =>
  withWrit(async (a) => {
    const b = new Writ(a.stack, 0, 'other');
    try {
      await b.open();
      await Promise.all([a.startTasks('write', 100), b.startTasks('write', 1)]);
      await a.effects(10);
      const figures = {};
      for (const [name, prepare] of Object.entries(CASES)) {
        figures[name] = await beside(b, await prepare(a));
        log(`${name}: ${JSON.stringify(figures[name])}`);
      }
      return figures;
    } finally {
      await b.close();
    }
  });
