import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import {
  changed,
  damaged,
  fuzzing,
  oddText,
  oddTextFor,
  pitfallsFor,
  withEachPitfall,
} from '../support/damage.js';
import { connection } from '../support/stack.js';
import { contentOf, exchange, mapFew, wireOf } from './request.js';
import { ENTRIES } from './table.js';
import { Tenant } from './tenant.js';

const TIME = '2030-01-31T10:00:00.000Z';
const BADLY_ENCODED = fc.constantFrom(
  '%',
  '%zz',
  '%ff',
  '%c0%80',
  '%ed%a0%bd',
  '%00',
  '%2f',
  '%2e%2e',
  ';',
  '+',
);
const CONTENT_TYPES = fc.constantFrom(
  ...['', ';', 'text/plain', 'application/yaml', 'application/json; charset=utf-16', 'multipart/form-data'],
);

// Short enough for a request line.
const encoded = (texts) =>
  fc.oneof(
    { weight: 5, arbitrary: texts.map((text) => encodeURIComponent(text.slice(0, 1500))) },
    BADLY_ENCODED,
  );

const cursors = fc
  .constantFrom(['rep'], ['1'], [TIME, '6f1b6b1e-8f0c-4f0e-9a55-0d6c1f6f2a10'])
  .chain(changed)
  .map((keys) => Buffer.from(JSON.stringify(keys)).toString('base64url'));

const usualValueOf = (name, query) => query[name] ?? (['from', 'to'].includes(name) ? TIME : 'a');

const valuesOf = (name, query) =>
  name === 'cursor' ? fc.oneof(cursors, cursors, oddText) : oddTextFor(usualValueOf(name, query));

function searches(names, query = {}) {
  return fc.constantFrom(...names).chain((name) => {
    const others = new URLSearchParams(Object.entries(query).filter(([other]) => other !== name));
    const spellings = fc.constantFrom(...Array(8).fill(name), `${name}[a]`, `${name}=1&${name}`, '__proto__');
    return fc
      .tuple(spellings, encoded(valuesOf(name, query)))
      .map(([key, value]) => ({ search: `${key}=${value}&${others}` }));
  });
}

const paths = (ids) =>
  fc.nat(ids.length - 1).chain((index) =>
    encoded(oddTextFor(ids[index])).map((odd) => ({
      segments: ids.map(encodeURIComponent).with(index, odd),
    })),
  );

/** The ways to damage a sample, each with how many cases it gets. */
function damagesOf(filters, sample) {
  const content = contentOf(sample);
  const headers = CONTENT_TYPES.map((type) => ({ headers: { 'content-type': type } }));
  return [
    sample.ids && [paths(sample.ids), 2],
    filters.length > 0 && [searches(filters, sample.query), filters.length],
    content && [damaged(content), Math.min(3 + JSON.stringify(content).length / 40, 15)],
    content && [headers, 1],
    sample.claims && [changed(sample.claims).map((claims) => ({ claims })), 10],
  ].filter(Boolean);
}

/** These are too likely to be left to chance. */
function pitfallsOf(filters, { query = {}, ids = [], body, event }) {
  const names = filters.filter((name) => !['limit', 'cursor'].includes(name));
  // All signed requests share one envelope, which the intents' own spec damages.
  const contents = event
    ? withEachPitfall(event.data).map((data) => ({ ...event, data }))
    : withEachPitfall(body);
  return [
    ...withEachPitfall(ids).map((each) => ({ segments: each.map(encodeURIComponent) })),
    ...names.flatMap((name) =>
      pitfallsFor(usualValueOf(name, query)).map((value) => ({
        search: String(new URLSearchParams({ ...query, [name]: value })),
      })),
    ),
    ...contents.map((content) => ({ bytes: Buffer.from(JSON.stringify(content)) })),
  ];
}

/** A refusal in the route's own protocol: a problem, a denial, or an error of JSON-RPC. */
const isRefusal = ({ status, text }) => status >= 400 || /"status":"denied"|"error":\{"code"/.test(text);

test(
  'no damaged request crashes a service, gets a 5xx, or is accepted though it cannot be read',
  async () => {
    const { pids } = connection();
    const tenant = await (await Tenant.create()).furnish();
    const samples = await mapFew(ENTRIES, ({ sample }) => sample(tenant));
    const cases = ENTRIES.flatMap(({ route, filters }, index) => {
      const sample = samples[index];
      const drawn = damagesOf(filters, sample).flatMap(([damage, count]) => {
        const { seed, numRuns } = fuzzing(count);
        return fc.sample(damage, { seed: seed * 1000 + index, numRuns, unbiased: true });
      });
      return [...pitfallsOf(filters, sample), ...drawn].map((instead) => ({ route, sample, instead }));
    });

    const statuses = {};
    const faults = await mapFew(cases, async ({ route, sample, instead }) => {
      const raw = 'claims' in instead ? await tenant.signSignal(instead.claims) : sample.raw;
      const wire = wireOf(route, { ...sample, raw }, tenant.credentialsFor(sample), instead);
      const answer = await exchange(tenant.world.url, wire).catch(({ message }) => ({ text: message }));
      statuses[answer.status] = (statuses[answer.status] ?? 0) + 1;
      if (answer.status < 500 && (!instead.isUnreadable || isRefusal(answer))) return [];
      const sent = `${wire.method} ${wire.path} ${instead.bytes ?? JSON.stringify(instead)}`;
      return `${sent.replace(/(.{1,9}?)\1{20,}/g, '$1…').slice(0, 700)} → ${answer.status} ${answer.text.slice(0, 200)}`;
    });

    if (process.env.WRIT_FUZZ_SCALE)
      process.stderr.write(`${cases.length} requests: ${JSON.stringify(statuses)}\n`);
    expect(faults.flat().slice(0, 20)).toEqual([]);
    expect(connection().pids).toEqual(pids);
    // Damage that every route refuses at its door would show nothing of what lies behind.
    expect(statuses[200]).toBeGreaterThan(cases.length / 20);
  },
  fuzzing(120_000).numRuns,
);
