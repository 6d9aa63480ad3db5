import { installPeers, withPeers } from '../peers.js';
import { medians } from '../pump.js';
import { eachOf } from '../usage.js';
import { withWrit } from '../writ.js';

/** Writ's figure over the peer's, for each measure. */
const FIGURE = { effects: 'perSecond', latency: 'median', latencyByHttp: 'median', decisions: 'perSecond' };

/** Node compiles the services' hot code on the same cores, and needs this long at full load. */
const WARMING_SECONDS = { effects: 30, latency: 6, latencyByHttp: 6, decisions: 15 };

/** The two sides take turns. Each first has a turn that is not counted, to warm up. */
async function inTurns(measure, writ, peers, { rounds, seconds, log }) {
  const taken = { writ: [], peer: [] };
  let expected = 0;
  for (let round = 0; round <= rounds; round++) {
    writ.signAhead(expected * seconds * 1.8);
    const time = round === 0 ? WARMING_SECONDS[measure] : seconds;
    const [own, peer] = [await writ[measure](time), await peers[measure](round === 0 ? time / 3 : time)];
    const figure = FIGURE[measure];
    log(
      `${measure}, ${round ? `round ${round}` : 'warming up'}: ${own[figure].toFixed(1)} to ${peer[figure].toFixed(1)}`,
    );
    expected = own.perSecond;
    if (round === 0) continue;
    taken.writ.push(own);
    taken.peer.push(peer);
  }
  const sides = eachOf(taken, (each) => ({
    ...medians(each),
    rounds: each.map((one) => one[FIGURE[measure]]),
  }));
  return { ...sides, ratio: sides.writ[FIGURE[measure]] / sides.peer[FIGURE[measure]] };
}

/** The peers have no such calls, so these stand beside Writ's own write. */
async function alone(kind, writ, { rounds, seconds, log }) {
  await writ.startTasks(kind);
  const taken = [await writ.effects(seconds)];
  while (taken.length <= Math.min(rounds, 3)) {
    writ.signAhead(taken.at(-1).perSecond * seconds * 1.5);
    taken.push(await writ.effects(seconds));
  }
  const { perSecond, cpu } = medians(taken.slice(1));
  const { median } = await writ.latency(seconds / 2);
  log(`${kind}: ${perSecond.toFixed(1)} a second, and ${median.toFixed(1)} ms for one`);
  return { perSecond, median, cpu };
}

export function compare(plan) {
  installPeers();
  return withWrit(async (writ) => {
    await writ.startTasks();
    return withPeers(writ, async (peers) => {
      const brief = { ...plan, seconds: plan.seconds / 2 };
      const effects = await inTurns('effects', writ, peers, plan);
      const latency = await inTurns('latency', writ, peers, brief);
      const latencyByHttp = await inTurns('latencyByHttp', writ, peers, brief);
      const [read, budgeted] = [await alone('read', writ, brief), await alone('budgeted', writ, brief)];
      await writ.startTasks();
      await writ.leavePolicyAlone();
      return {
        effects,
        latency,
        latencyByHttp,
        read,
        budgeted,
        decisions: await inTurns('decisions', writ, peers, brief),
      };
    });
  });
}
