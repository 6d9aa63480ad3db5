import { medians } from '../pump.js';
import { TENANT, withWrit } from '../writ.js';

const PAST = 1_000_000;

const ID = `md5(n::text)::uuid`;
const digestOf = (text) => `'sha256:' || encode(sha256((${text})::bytea), 'hex')`;
const WHEN = `now() - interval '1 hour' - n * interval '1 second'`;

// What one finished intent leaves in each table, and the columns in which the copy for `n` differs. The long texts
// are left empty: no query of the line reads those of past intents, and the indexes have their full size.
const TABLES = {
  'policy.intents': { id: ID, request_key: digestOf('n::text'), request_id: ID, created_at: WHEN },
  'dispatch.intents': { id: ID, created_at: WHEN },
  'dispatch.attempts': { intent_id: ID, request_id: ID, started_at: WHEN, ended_at: WHEN },
  'audit.facts': { id: ID, decided_at: WHEN },
  'ledger.documents': { intent_id: ID, payload: `''` },
  'ledger.runs': { log: `log || ' past'`, first: 'n', entries: `''` },
  'ledger.nodes': { log: `log || ' past'`, index: 'n' },
  'ledger.records': {
    ...{ id: ID, decided_at: WHEN, leaf: '-n', body: `'{}'::json` },
    terms: `array_cat(terms[2:], ARRAY['${TENANT} requestId ' || n, '${TENANT} externalId p-' || n])`,
  },
};

async function copy(writ, table, changed, original) {
  const { fields } = await writ.sql(`SELECT * FROM ${table} LIMIT 0`);
  const key = ['intent_id', 'id'].find((name) => name in changed);
  // A log has at most one run for each record, and two nodes.
  const own = key
    ? `${key} = '${original}'`
    : `log = '${TENANT}/records' AND ${table === 'ledger.nodes' ? 'index = 0 AND level < 2' : 'first = 0'}`;
  const { rows: indexes } = await writ.sql(
    `SELECT indexrelid::regclass::text AS name, pg_get_indexdef(indexrelid) AS definition FROM pg_index
     WHERE indrelid = $1::regclass AND NOT indisunique`,
    [table],
  );
  // Making an index afterwards is quicker than keeping it up.
  await writ.sql(
    `SET maintenance_work_mem = '1GB'; SET work_mem = '256MB'; SET session_replication_role = replica;
     ${indexes.map(({ name }) => `DROP INDEX ${name};`).join('')}
     INSERT INTO ${table} SELECT ${fields.map(({ name }) => changed[name] ?? `"${name}"`).join(', ')}
     FROM (SELECT * FROM ${table} WHERE ${own}) AS original, generate_series(1, ${PAST}) AS n
     ORDER BY ${key ? ID : 'n'};
     ${indexes.map(({ definition }) => `${definition};`).join('')}`,
  );
  await writ.sql(`VACUUM ANALYZE ${table}`);
}

async function effectsOf(writ, { rounds, seconds, log }) {
  writ.signAhead(0);
  const taken = [await writ.effects(seconds)];
  while (taken.length <= rounds) {
    writ.signAhead(taken.at(-1).perSecond * seconds * 1.5);
    taken.push(await writ.effects(seconds));
    log(`round ${taken.length - 1}: ${taken.at(-1).perSecond.toFixed(1)}`);
  }
  return medians(taken.slice(1));
}

/** Effects a second on a new stack, and again once a million past intents are in its tables. */
export const history = (plan) =>
  withWrit(async (writ) => {
    await writ.startTasks();
    const empty = await effectsOf(writ, plan);
    const [{ id }] = (await writ.sql('SELECT id FROM ledger.records LIMIT 1')).rows;
    plan.log(`adding ${PAST} past intents`);
    const tables = Object.entries(TABLES);
    const copier = async () => {
      while (tables.length > 0) await copy(writ, ...tables.pop(), id);
    };
    await Promise.all([copier(), copier()]);
    await writ.sql('CHECKPOINT');
    const full = await effectsOf(writ, plan);
    return { empty, full, ratio: empty.perSecond / full.perSecond };
  });
