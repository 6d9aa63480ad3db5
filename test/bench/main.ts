import { writeFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { Option, program } from 'commander';
import { atRest } from './measures/at-rest.js';
import { compare } from './measures/compare.js';
import { decideAtScale } from './measures/decide.js';
import { fairness } from './measures/fairness.js';
import { history } from './measures/history.js';
import { rebuild } from './measures/rebuild.js';
import { soak } from './measures/soak.js';
import { plotAsSvg, plotAsText } from './plot.js';

const MEASURES = { peers: compare, fairness, rest: atRest, history, rebuild, soak, decide: decideAtScale };

const options = program
  .name('npm run bench --')
  .description('Measures Writ beside Cerbos and DBOS, and against itself at scale. It needs Linux.')
  .option('--quick', 'only the comparison with the peers, in shorter rounds')
  .addOption(new Option('--only <measures...>', 'these measures').choices(Object.keys(MEASURES)))
  .option('--plot <file>', 'save the comparison as SVG')
  .option('--json', 'end with the figures as one line of JSON')
  .parse()
  .opts();

const log = (text) => console.error(`${String(Math.round(performance.now() / 1000)).padStart(5)} s  ${text}`);
const plan = { log, ...(options.quick ? { rounds: 3, seconds: 6 } : { rounds: 5, seconds: 12 }) };
const rounded = (_, value) => (typeof value === 'number' ? Math.round(value * 100) / 100 : value);

// Exiting stops the stack.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));

const figures = {};
for (const name of options.only ?? (options.quick ? ['peers'] : Object.keys(MEASURES))) {
  log(`measuring: ${name}`);
  figures[name] = JSON.parse(JSON.stringify(await MEASURES[name](plan), rounded));
  console.log(`${name}: ${inspect(figures[name], { depth: null, breakLength: 120, compact: 4 })}`);
}

const { peers } = figures;
const ratios = peers && {
  effectsRatio: peers.effects.ratio,
  decisionsRatio: peers.decisions.ratio,
  latencyRatio: peers.latency.ratio,
  httpLatencyRatio: peers.latencyByHttp.ratio,
};
if (peers) {
  console.log(`\n${plotAsText(peers)}\n`);
  console.log(
    `Writ over its peers: effects ${ratios.effectsRatio}, decisions ${ratios.decisionsRatio}, latency ${ratios.latencyRatio}, by HTTP ${ratios.httpLatencyRatio}.`,
  );
  if (options.plot) writeFileSync(options.plot, plotAsSvg(peers));
}
if (options.json) console.log(JSON.stringify({ ...ratios, ...figures }));
