import pg from 'pg';
import { Batcher } from '#async';
import { connectBus, developmentToken, HttpChannel, WritClient } from '#client';
import { ROLES, SERVICES, Topics } from '#contracts';
import { startStack } from '../support/stack-process.js';
import { Downstream } from './downstream.js';
import { inParallel, pump } from './pump.js';
import { startReplicaOf } from './replica.js';
import { eachOf, withCpu } from './usage.js';
import { argumentsFor, bundleFor, permissionsOn, READ, TASKS, TOOL } from './workload.js';

export const TENANT = 'bench';
const TERMS = { maxEffect: 'high_impact', expiresIn: '4h' };
const AT_ONCE = 1000;
const REBALANCE_SECONDS = 5;
const PATIENCE = 120_000;
const topics = new Topics();

/** What each kind of call is, and the terms of the tasks that make it. */
const KINDS = {
  write: { tasks: TASKS, intent: (task) => ({ tool: TOOL, arguments: argumentsFor(task) }) },
  read: { tasks: 100, intent: (task) => ({ tool: READ, arguments: { invoice: `i-${task}` } }) },
  budgeted: {
    tasks: 100,
    intent: (task) => ({ tool: TOOL, arguments: argumentsFor(task) }),
    limits: { calls: 1_000_000, spend: [{ amount: '100000000', currency: 'AUD' }] },
  },
};

/** Runs `work` on a Kafka stack of its own, as `writ up` starts it. */
export async function withWrit(work) {
  const start = performance.now();
  const stack = await startStack(['--kafka'], { env: { WRIT_CONNECTOR_SLOTS: '256' } });
  const writ = new Writ(stack, (performance.now() - start) / 1000);
  try {
    await writ.open();
    return await work(writ);
  } finally {
    await writ.close();
    await stack.stop();
  }
}

/** Writ's side of the benchmark: one tenant, and an integration that reaches it over Kafka. */
export class Writ {
  readonly downstream = new Downstream();
  admin;
  user;
  bus;
  #workloads;
  #kind;
  readonly #started = {};
  #isListening = false;
  #turn = 0;
  #signed = [];
  #frozen = [];
  #secondPolicy;
  /** By request id: how many of which events it still waits for. */
  readonly #awaited = new Map();
  readonly #publisher = new Batcher((messages) => this.bus.publish(messages));

  constructor(
    readonly stack,
    readonly secondsToStart,
    readonly tenant = TENANT,
  ) {}

  get pids() {
    const pids = eachOf(this.stack.connection().pids, ([pid]) => pid);
    return this.#secondPolicy ? { ...pids, 'second policy': this.#secondPolicy.pid } : pids;
  }

  async open() {
    const connection = this.stack.connection();
    const signIn = async (user, roles) =>
      new WritClient({
        ...connection,
        token: await developmentToken(connection, { tenant: this.tenant, user, roles }),
      });
    [this.admin, this.user] = [await signIn('root', [...ROLES]), await signIn('user')];
    const { admin, downstream } = this;
    const entity = { active: true, permissions: permissionsOn('*') };
    await downstream.listen();
    await admin.applyBundle(bundleFor(downstream.url));
    await admin.putSecret('billing-key', { value: downstream.secret, destination: downstream.url });
    await admin.putUser('user', entity);
    await admin.putAgent('helper', { ...entity, owner: 'user' });
    await admin.putAgent('agent', { ...entity, owner: 'user', delegatesTo: ['helper'] });
    this.bus = await connectBus(connection, { onError: console.error });
  }

  /** A task with so many delegates. */
  async startTask(number, delegates = 1, limits = undefined) {
    const terms = { ...TERMS, limits, permissions: permissionsOn(`i-${number}`) };
    const task = await this.user.startTask({
      ...terms,
      ...{ agent: 'agent', integration: 'desk', purpose: 'Correct an invoice', maxDepth: 1 },
      given: { invoice: [`i-${number}`] },
    });
    const delegate = () => task.workload.delegate({ ...terms, agent: 'helper' });
    return { ...task, delegates: await inParallel(delegates, delegate) };
  }

  /** From here on, every call is of this kind. */
  async startTasks(kind = 'write', count = KINDS[kind].tasks) {
    [this.#kind, this.#signed] = [KINDS[kind], []];
    const start = async (n) => (await this.startTask(n, 1, this.#kind.limits)).delegates[0].workload;
    this.#workloads = this.#started[kind] ??= await inParallel(count, start);
    if (this.#isListening) return;
    this.#isListening = true;
    await this.#hear('reply', topics.replies(this.tenant, 'desk'), ({ status }) => status === 'succeeded');
    await this.#hear('record', topics.ofTenant('records', this.tenant), ({ complete }) => complete);
  }

  effects(seconds) {
    return this.downstream.witness(() => this.#measure({ atOnce: AT_ONCE, seconds }, ['reply', 'record']));
  }

  latency(seconds) {
    return this.downstream.witness(() => this.#measure({ atOnce: 1, seconds }, ['reply']));
  }

  latencyByHttp(seconds) {
    const channel = new HttpChannel(this.stack.connection());
    const call = async () => {
      const answer = await channel.post(this.#signed.pop() ?? this.sign(), 20);
      if (answer.status !== 'succeeded') throw new Error(`Writ answered ${JSON.stringify(answer)}`);
    };
    return this.downstream.witness(() => withCpu(this.pids, () => pump({ atOnce: 1, seconds }, call)));
  }

  /** From here on, only `decisions` can be measured. One process can use one core, so policy gets a second. */
  async leavePolicyAlone() {
    await this.#hear(
      'decision',
      topics.ofTenant('decisions', this.tenant),
      ({ verdict }) => verdict === 'allow',
    );
    this.freezeAllBut('policy');
    this.#secondPolicy = await startReplicaOf(this.pids.policy);
    await this.decisions(REBALANCE_SECONDS);
  }

  freezeAllBut(service) {
    this.#frozen = SERVICES.filter((name) => name !== service).map((name) => this.pids[name]);
    for (const pid of this.#frozen) process.kill(pid, 'SIGSTOP');
  }

  decisions(seconds) {
    return this.#measure({ atOnce: 2 * AT_ONCE, seconds }, ['decision']);
  }

  /** Signing is the agents' work, so it is done before the clock starts. Should these run out, it is timed too. */
  signAhead(count) {
    this.#signed = Array.from({ length: Math.round(count) }, () => this.sign());
  }

  async sql(text, values) {
    const client = new pg.Client(this.stack.connection().postgres);
    await client.connect();
    return client.query(text, values).finally(() => client.end());
  }

  async close() {
    for (const pid of this.#frozen) process.kill(pid, 'SIGCONT');
    this.#secondPolicy?.kill('SIGKILL');
    await this.bus?.close();
    this.downstream.close();
  }

  /** @param more arguments beside the usual ones */
  sign(more = {}) {
    const task = this.#turn++ % this.#workloads.length;
    const intent = this.#kind.intent(task);
    return this.#workloads[task].sign({ ...intent, arguments: { ...intent.arguments, ...more } });
  }

  #measure(load, events) {
    return withCpu(this.pids, () => pump(load, () => this.call(events)));
  }

  /** Resolves once these events have come, and rejects if one is not of a success. */
  call(events = ['reply'], intent = this.#signed.pop() ?? this.sign()) {
    const { requestId, key, payload: value, signature } = intent;
    let timer;
    return new Promise((resolve, reject) => {
      timer = setTimeout(() => reject(new Error(`The intent ${requestId} was not answered.`)), PATIENCE);
      this.#awaited.set(requestId, { events: new Set(events), resolve, reject });
      this.#publisher.add({ topic: topics.shared('intents'), key, value, signature }).catch(reject);
    }).finally(() => {
      clearTimeout(timer);
      this.#awaited.delete(requestId);
    });
  }

  #hear(event, topic, isGood) {
    return this.bus.subscribe({ topic, from: 'now' }, async (records) => {
      for (const { value } of records) {
        const { data } = JSON.parse(value);
        const call = this.#awaited.get(data.requestId);
        if (!isGood(data)) call?.reject(new Error(`Writ gave this ${event}: ${value}`));
        if (call?.events.delete(event) && call.events.size === 0) call.resolve();
      }
    });
  }
}
