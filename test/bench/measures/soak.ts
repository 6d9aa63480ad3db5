import { SERVICES } from '#contracts';
import { withStorage } from '../storage.js';
import { memoryOf } from '../usage.js';
import { withWrit } from '../writ.js';

const MINUTES = 10;

async function runMinutes(writ, log) {
  const minutes = [];
  let count = 0;
  while (minutes.length < MINUTES) {
    const { perSecond, count: calls } = await writ.effects(60);
    count += calls;
    minutes.push({
      perSecond,
      ...Object.fromEntries(SERVICES.map((name) => [name, memoryOf(writ.pids[name])])),
    });
    log(JSON.stringify(minutes.at(-1)));
  }
  return { count, minutes, tenthOverSecond: minutes.at(-1).perSecond / minutes[1].perSecond };
}

/** The rate and each service's resident memory after each minute at full load, and what the calls leave on disk. */
export const soak = ({ log }) =>
  withWrit(async (writ) => {
    await writ.startTasks();
    return withStorage(writ, () => runMinutes(writ, log));
  });
