import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { readLines, verifyEvidence } from '#client';
import { lastOutcome } from './check.js';

/** Waits while `left` shrinks. What is still left after this long without progress is for the checker to count. */
const STALL = 90_000;

async function drain(left) {
  for (let [least, since] = [Infinity, 0]; ; await setTimeout(500)) {
    const now = await left();
    if (now < least) [least, since] = [now, performance.now()];
    if (now === 0 || performance.now() - since > STALL) return;
  }
}

async function countUnsealed(tenant, intents) {
  const { payload } = await tenant.call('a checkpoint', () => tenant.admin.ledger.checkpoint());
  return Math.max(
    0,
    intents.filter(({ episode }) => episode.tenant === tenant).length - JSON.parse(payload).treeSize,
  );
}

/** Whether the audit lacks the intent's last outcome, in a record that is complete and so sealed. */
async function isBehind(intent) {
  const [{ tenant }, { intentId, sequence }] = [intent.episode, lastOutcome(intent)];
  const record = await tenant
    .call('a record', () => tenant.admin.auditRecord(intentId))
    .catch(() => undefined);
  return !(record?.complete && record.outcome.sequence === sequence);
}

const sum = async (counts) => (await Promise.all(counts)).reduce((total, count) => total + Number(count), 0);

/** Lets Writ finish, now that the faults are over. */
export async function settle(history, workload) {
  const intents = [...history.intents.values()];
  await drain(
    () =>
      intents.filter(({ outcomes, replies }) => !outcomes.length || !replies.length).length +
      Number(!workload.isQuiet),
  );
  await drain(async () => {
    for (const revocation of history.revocations.filter(({ inFlight }) => !inFlight)) {
      const { tenant, id } = revocation;
      const { settled, inFlight } = await tenant.call('a revocation', () => tenant.admin.revocation(id));
      if (settled) revocation.inFlight = inFlight.map(({ requestId }) => requestId);
    }
    return history.revocations.filter(({ inFlight }) => !inFlight).length;
  });
  await drain(() => sum(workload.tenants.map((tenant) => countUnsealed(tenant, intents))));
  // A second outcome makes a second leaf, so the tree's size alone can be reached too early.
  await drain(() => sum(intents.filter((intent) => lastOutcome(intent)?.sequence > 1).map(isBehind)));
  const reconciled = (tenant) => intents.filter((intent) => intent.episode.tenant === tenant).slice(-500);
  await drain(() => sum(workload.tenants.flatMap(reconciled).filter(lastOutcome).map(isBehind)));
}

/** Exports each tenant's log, as an auditor would, and verifies it offline. */
export async function readAudit(tenants, url) {
  const keys = await (await fetch(`${url}/.well-known/jwks.json`)).json();
  const [records, unverifiable] = [[], []];
  async function* noting(lines) {
    for await (const line of lines) {
      const { content } = JSON.parse(line);
      const { requestId: ref, intentId, complete, outcome } = content ?? {};
      if (content)
        records.push({ ref, intentId, complete, status: outcome?.status, sequence: outcome?.sequence });
      yield line;
    }
  }
  for (const { id, admin } of tenants) {
    const { faults, unproved } = await verifyEvidence(noting(readLines(await admin.ledger.evidence())), {
      keys,
    });
    unverifiable.push(...[...faults, ...unproved].map((fault) => `${fault.id ?? id}: ${fault.message}`));
  }
  return { records, unverifiable };
}

export const logsHolding = (secret, directory) =>
  readdirSync(directory.path('logs')).filter((file) =>
    readFileSync(directory.path('logs', file)).includes(secret),
  );
