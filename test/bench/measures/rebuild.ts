import { randomBytes, randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { poll, Workload } from '#client';
import { HOUR, SERVICES, toTime, Topics } from '#contracts';
import { Signer } from '#crypto';
import { keyFile } from '../../../apps/cli/src/stack/keys.js';
import { settingsOf, untilReady } from '../replica.js';
import { memoryOf } from '../usage.js';
import { argumentsFor, permissionsOn, TOOL } from '../workload.js';
import { withWrit } from '../writ.js';

const GRANTS = Number(process.env.BENCH_GRANTS ?? 1_000_000);
const CHUNK = 1000;
/** `approvals` keeps what `policy` does, and `audit` passes over grants as `credentials` does. */
const RESTARTED = ['credentials', 'policy', 'dispatch', 'grants'];
const topic = new Topics().shared('authority');

async function changeOf({ bus }, id) {
  let found;
  await bus.read(topic, 0, async (records) => {
    found ??= records.find(({ key }) => key?.includes(id));
  });
  return { partition: found.partition, original: JSON.parse(found.value) };
}

/**
 * Adds tasks to the authority log as `grants` writes them, each with its own ids, key, resource, times and signature.
 * Returns the id of one in their midst that has the key and the permissions of the given grant.
 */
async function addGrants(writ, { id: model }) {
  const { partition, original } = await changeOf(writ, model);
  const key = JSON.parse(readFileSync(join(writ.stack.directory, keyFile('grants'))));
  const signer = new Signer(key, key.kid);
  const usable = randomUUID();
  const another = (n) => {
    const id = n === GRANTS >> 1 ? usable : randomUUID();
    const earlier = (time) => toTime(Date.parse(time) - n);
    const { createdAt, expiresAt, key } = original.body;
    const own = {
      key: { ...key, x: randomBytes(32).toString('base64url') },
      permissions: permissionsOn(`i-${n}`),
    };
    const body = {
      ...{ ...original.body, id, task: randomUUID(), ...(id !== usable && own) },
      ...{ createdAt: earlier(createdAt), expiresAt: earlier(expiresAt) },
    };
    const times = { at: earlier(original.at), forgetAt: earlier(original.forgetAt) };
    const { payload: value, signature } = signer.sign({ ...original, id, body, ...times });
    return { topic, partition, key: `${original.tenant}/grant/${id}/1`, value, signature };
  };
  let publishing;
  for (let added = 0; added < GRANTS; added += CHUNK) {
    const chunk = Array.from({ length: CHUNK }, (_, n) => another(added + n));
    await publishing;
    publishing = writ.bus.publish(chunk);
    // Lets the chunk leave, so that the broker stores it while the next is signed.
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
  await publishing;
  return usable;
}

async function restart(writ, service) {
  const old = writ.pids[service];
  process.kill(old, 'SIGKILL');
  await poll(`${service} to start again`, () => ![old, undefined].includes(writ.pids[service]));
  const [pid, start] = [writ.pids[service], performance.now()];
  await untilReady(settingsOf(pid).WRIT_PORT, HOUR);
  const seconds = (performance.now() - start) / 1000;
  return { seconds, mebibytes: memoryOf(pid), peakMebibytes: memoryOf(pid, 'VmHWM') };
}

/**
 * How long each service takes from its start until it serves, and its memory then. They start one at a time, and those
 * that have not had their turn are frozen. Then one of the added grants makes a call.
 */
export const rebuild = ({ log }) =>
  withWrit(async (writ) => {
    const { grant, key } = await writ.startTask(0, 0);
    const frozen = new Map(SERVICES.map((service) => [service, writ.pids[service]]));
    try {
      for (const pid of frozen.values()) process.kill(pid, 'SIGSTOP');
      log(`adding ${GRANTS} grants`);
      const usable = await addGrants(writ, grant);
      const figures = { grants: GRANTS, starts: {} };
      for (const service of RESTARTED) {
        frozen.delete(service);
        figures.starts[service] = await restart(writ, service);
        log(`${service}: ${JSON.stringify(figures.starts[service])}`);
      }
      const workload = new Workload({ url: writ.stack.connection().url, grant: usable, key });
      const reply = await workload.send({ tool: TOOL, arguments: argumentsFor(0) });
      if (reply.status !== 'succeeded') throw new Error(`An added grant got ${JSON.stringify(reply)}`);
      return figures;
    } finally {
      // Woken, they would first work through every added grant.
      for (const pid of frozen.values()) process.kill(pid, 'SIGKILL');
    }
  });
