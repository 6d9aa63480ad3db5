import { fork, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import getPort from 'get-port';
import { poll } from '#client';
import { withCpu } from './usage.js';

const FOLDER = resolve('test/bench/peers');

const CALLS_AT_ONCE = [16, 64, 256, 1024];

export function installPeers() {
  // The lock file has Cerbos's binary for one platform only, which `npm ci` refuses.
  const install = ['install', '--no-save', '--no-audit', '--no-fund'];
  if (spawnSync('npm', install, { cwd: FOLDER, stdio: ['ignore', 2, 2] }).status)
    throw new Error('The peers could not be installed.');
}

async function startCerbos(directory, children) {
  const name = `cerbos-${process.platform}-${process.arch}`;
  const binary = createRequire(join(FOLDER, 'index.js')).resolve(`@cerbos/${name}`);
  const [http, grpc] = [await getPort(), await getPort()].map((port) => `127.0.0.1:${port}`);
  const settings = Object.entries({
    'server.httpListenAddr': http,
    'server.grpcListenAddr': grpc,
    'storage.driver': 'disk',
    'storage.disk.directory': join(FOLDER, 'policies'),
    'telemetry.disabled': true,
    'audit.enabled': true,
    'audit.accessLogsEnabled': false,
    'audit.decisionLogsEnabled': true,
    'audit.backend': 'file',
    'audit.file.path': join(directory, 'cerbos-decisions.log'),
  }).map(([key, value]) => `--set=${key}=${value}`);
  children.cerbos = spawn(binary, ['server', '--log-level=error', ...settings], { stdio: ['ignore', 2, 2] });
  const isUp = () =>
    fetch(`http://${http}/_cerbos/health`).then(
      ({ ok }) => ok,
      () => false,
    );
  await poll('Cerbos to start', isUp);
  return `http://${http}`;
}

/** Runs `work` with Cerbos and a DBOS application, on Writ's PostgreSQL and its downstream. */
export async function withPeers(writ, work) {
  const { stack, downstream } = writ;
  const children = {};
  const stop = () => Object.values(children).filter((child) => child.kill());
  process.once('exit', stop);
  try {
    const cerbos = await startCerbos(stack.directory, children);
    const database = Object.assign(new URL(stack.connection().postgres), { pathname: '/dbos' }).href;
    const app = (children.dbos = fork(join(FOLDER, 'app.js'), {
      // As Writ's services are started.
      execArgv: ['--max-semi-space-size=32'],
      stdio: ['ignore', 2, 2, 'ipc'],
    }));
    const ended = once(app, 'exit').then(() => Promise.reject(new Error('The DBOS application ended.')));
    const ask = async (message) => (
      app.send(message),
      (await Promise.race([once(app, 'message'), ended]))[0]
    );
    await ask({ cerbos, database, downstream: downstream.url, secret: downstream.secret });

    const pids = { cerbos: children.cerbos.pid, dbos: app.pid, postgres: writ.pids.postgres };
    const measure = (call, atOnce, seconds) => withCpu(pids, () => ask({ call, atOnce, seconds }));
    const best = {};
    /** The first time, it warms up and finds how many calls at once serve the peer best. */
    const atBest = async (call, seconds) => {
      if (!best[call]) {
        await measure(call, 128, seconds);
        const rates = [];
        for (const atOnce of CALLS_AT_ONCE) rates.push((await measure(call, atOnce, seconds / 3)).perSecond);
        best[call] = CALLS_AT_ONCE[rates.indexOf(Math.max(...rates))];
      }
      const take = async () => ({ ...(await measure(call, best[call], seconds)), atOnce: best[call] });
      return call === 'check' ? take() : downstream.witness(take);
    };
    return await work({
      effects: (seconds) => atBest('workflow', seconds),
      latency: (seconds) => downstream.witness(() => measure('workflow', 1, seconds)),
      latencyByHttp: (seconds) => downstream.witness(() => measure('workflow', 1, seconds)),
      decisions: (seconds) => atBest('check', seconds),
    });
  } finally {
    process.off('exit', stop);
    await Promise.all(stop().map((child) => once(child, 'exit')));
  }
}
