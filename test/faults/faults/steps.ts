import { setTimeout } from 'node:timers/promises';
import { SERVICES } from '#contracts';

/** A replica that has no work of the kind for this long is let off, and the fault is not counted. */
const TRAP_TIME = 12_000;

const [PRODUCE, OFFSET_COMMIT] = [0, 8];

/** A Kafka request begins with its size, its API key, a version, a correlation id and the client's name. */
const isCall = (chunk, api) =>
  chunk.length > 18 && chunk.readInt16BE(4) === api && chunk.toString('latin1', 14, 18) === 'writ';

/** Each makes a test of what a service sends to a store. */
const POINTS = {
  'beginning a transaction': {
    store: 'postgres',
    make: () => (chunk) => chunk.includes('START TRANSACTION'),
  },
  committing: {
    store: 'postgres',
    // `audit` seals a record without its outbox.
    make: (table = '(outbox|records)') => {
      const writers = new Set();
      return (chunk, connection) => {
        if (new RegExp(`INSERT INTO \\S*${table}`).test(chunk.toString('latin1'))) writers.add(connection);
        return writers.has(connection) && chunk.includes('COMMIT\0');
      };
    },
  },
  'recording an attempt': { store: 'postgres', make: () => POINTS.committing.make('attempts') },
  publishing: {
    store: 'kafka',
    // Records may be compressed, and a request's topics are not. A marker's request has neither sign.
    make: () => (chunk) =>
      isCall(chunk, PRODUCE) &&
      /writ-signature|writ\.(internal\.(?!authority|pulse)|replies|outcomes)/.test(chunk.toString('latin1')),
  },
  'committing offsets': { store: 'kafka', make: () => (chunk) => isCall(chunk, OFFSET_COMMIT) },
};

export const harm = (post, how, dice) =>
  how === 'kill'
    ? post.kill(() => setTimeout(dice.between(0, 2000)))
    : post.freeze(() => setTimeout(dice.between(1000, 14_000)));

/**
 * Stops a replica while one of its requests is in the proxy. "Before", the store gets the request only when a frozen
 * replica wakes, and never from a killed one. "After", the store gets it, and the replica does not hear the answer.
 */
const atStep = (service, how, when, point) => ({
  name: `${how} ${service} ${when} ${point}`,
  async inject({ deployment, dice }) {
    const { store, make } = POINTS[point];
    const isStep = make();
    let harming;
    let spring;
    const sprung = new Promise((resolve) => (spring = resolve));
    const trap = async (chunk, isRequest, connection) => {
      if (harming || !isRequest || !isStep(chunk, connection)) return true;
      const [post] = deployment.processes.named(service);
      const pause = dice.between(1000, 14_000);
      harming = how === 'kill' ? harm(post, how, dice) : post.freeze(() => setTimeout(pause));
      spring();
      if (when === 'before' && how === 'freeze') await setTimeout(pause);
      return when === 'after' || how === 'freeze';
    };
    await deployment.wires[store]
      .of(service)
      .during(trap, () => Promise.race([sprung, setTimeout(TRAP_TIME)]));
    await harming;
    return harming !== undefined;
  },
});

/** The bank has acted, and dispatch has not heard. The bank cannot tell the replicas apart, so both are stopped. */
const afterSending = (how) => ({
  name: `${how} dispatch after sending`,
  async inject({ deployment, bank, dice }) {
    let harming;
    const trap = ({ isRead, act }) => {
      if (isRead || harming) return false;
      act();
      harming = Promise.all(deployment.processes.named('dispatch').map((post) => harm(post, how, dice)));
      return false;
    };
    bank.moods.add(trap);
    for (let waited = 0; !harming && waited < TRAP_TIME; waited += 100) await setTimeout(100);
    bank.moods.delete(trap);
    await harming;
    return harming !== undefined;
  },
});

const STEPS = [
  ['before', 'beginning a transaction'],
  ['before', 'committing'],
  ['after', 'committing'],
  ['before', 'publishing'],
  ['after', 'publishing'],
  ['before', 'committing offsets'],
];

/** `credentials` commits nothing for a credential that is ready. */
const stepsOf = (service) =>
  STEPS.filter(([, point]) => service !== 'credentials' || POINTS[point].store === 'kafka');

export const STEP_FAULTS = ['kill', 'freeze'].flatMap((how) => [
  ...SERVICES.flatMap((service) =>
    stepsOf(service).map(([when, point]) => atStep(service, how, when, point)),
  ),
]);

export const SENDING_FAULTS = ['kill', 'freeze'].flatMap((how) => [
  atStep('dispatch', how, 'before', 'recording an attempt'),
  atStep('dispatch', how, 'after', 'recording an attempt'),
  afterSending(how),
]);
