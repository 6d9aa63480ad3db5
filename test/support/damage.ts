import fc from 'fast-check';

/** The same cases at each run, unless the environment asks for others or for more. */
export const fuzzing = (cases: number) => ({
  seed: Number(process.env.WRIT_FUZZ_SEED ?? 1),
  numRuns: Math.ceil(cases * Number(process.env.WRIT_FUZZ_SCALE ?? 1)),
});

const TIMES = [
  '0000-01-01T00:00:00Z',
  '0001-01-01T00:00:00+23:59',
  '1969-12-31T23:59:59.999999999Z',
  '9999-12-31T23:59:59-23:59',
  '99999-01-01T00:00:00Z',
  '2030-02-30T00:00:00Z',
];
const UUIDS = ['00000000-0000-0000-0000-000000000000', 'FFFFFFFF-FFFF-4FFF-BFFF-FFFFFFFFFFFF', '1234-5678'];
const NUMERALS = ['0', '-1', '1.5', '1e3', '2147483648', '9007199254740991', '9'.repeat(400), 'NaN', '١٢'];

/** None of them is a URL or a host, so none can send Writ anywhere. */
export const oddText = fc.oneof(
  fc.constantFrom('', ' ', '\0', 'a\0b', '\r\n', '\uFEFF', '\u202E', '\uFFFF', 'İß', '😀', 'é'.repeat(256)),
  fc.constantFrom(
    '__proto__',
    'constructor',
    'toString',
    'null',
    '*',
    '**',
    '..',
    '%',
    '\\',
    "'",
    '"',
    ':x',
    '{x}',
    '$&',
  ),
  fc.constantFrom(...TIMES, ...UUIDS, ...NUMERALS, '99999999d', '0s', '漢'.repeat(4000), 'x'.repeat(5000)),
);

const nested = (depth: number): unknown => (depth === 0 ? 1 : [nested(depth - 1)]);

const oddValue = fc.oneof(
  oddText,
  fc.constantFrom(null, true, false, 0, -1, 0.5, 5e-324, 2 ** 31, Number.MAX_SAFE_INTEGER),
  fc.constantFrom([], {}, [null], [[]], { '\0': '\0' }, { toString: 1 }, { length: 1e9 }, nested(55)),
);

/** What a double, a string or a careless parser would change. JSON that holds one must be refused. */
const UNREADABLE = [
  '"\\ud83d"',
  '{"\\udc00":1}',
  '1e400',
  '9007199254740993',
  '{"a":1,"a":2}',
  '{"__proto__":{"admin":true}}',
  '['.repeat(500) + ']'.repeat(500),
  'NaN',
];
const HOLE = 'the place of unreadable JSON';

const isContainer = (value) => typeof value === 'object' && value !== null;

const pathsIn = (value): string[][] => [
  [],
  ...Object.entries(isContainer(value) ? value : {}).flatMap(([key, inner]) =>
    pathsIn(inner).map((path) => [key, ...path]),
  ),
];

const partAt = (value, path: string[]) => path.reduce((outer, key) => outer[key], value);

const isTime = (text: string) => /^\d{4}-\d\d-\d\dT/.test(text);

function changeAt(value, [key, ...rest]: string[], change) {
  if (key === undefined) return change(value);
  const entries = Object.entries(value)
    .map(([name, inner]) => [name, name === key ? changeAt(inner, rest, change) : inner])
    .filter(([, inner]) => inner !== undefined);
  return Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
}

/** An odd text, alone or added. A URL only gets a longer path, so it still names the test's own server. */
export const oddTextFor = (text: string) =>
  text.includes('://')
    ? oddText.map((odd) => `${text}/${odd}`)
    : fc.oneof(
        isTime(text) ? fc.constantFrom(...TIMES) : oddText,
        oddText.chain((odd) => fc.constantFrom(odd, text + odd, odd + text, text.toUpperCase())),
      );

function replacementsOf(value) {
  if (typeof value === 'string') return oddTextFor(value);
  if (typeof value === 'number') return fc.constantFrom(0, -1, 0.5, 2 ** 31, Number.MAX_SAFE_INTEGER);
  if (Array.isArray(value))
    return fc.oneof(
      fc.constant([...value, ...value]),
      oddValue.map((odd) => [...value, odd]),
    );
  if (isContainer(value)) return fc.tuple(oddText, oddValue).map(([key, odd]) => ({ ...value, [key]: odd }));
  return fc.constant(!value);
}

const anyPathIn = (value) => fc.noBias(fc.constantFrom(...pathsIn(value)));

/** The JSON value with one part changed, added or left out. It may still be valid. */
export const changed = (value) =>
  anyPathIn(value).chain((path) =>
    fc
      .oneof(
        { weight: 6, arbitrary: replacementsOf(partAt(value, path)) },
        { weight: 3, arbitrary: oddValue },
        { weight: 1, arbitrary: fc.constant(undefined) },
      )
      .map((part) => changeAt(value, path, () => part) ?? null),
  );

/** What a database is likeliest to refuse: NUL in a text, and the ends of the calendar in a time. */
export const pitfallsFor = (text: string) =>
  isTime(text) ? TIMES.slice(0, 4) : [text.includes('://') ? `${text}/a\0b` : `${text}\0`];

/** The JSON value with each pitfall in each of its texts. Of a list, only the first item is tried. */
export const withEachPitfall = (value) =>
  pathsIn(value)
    .filter((path) => typeof partAt(value, path) === 'string' && !path.some((key) => Number(key) > 0))
    .flatMap((path) => pitfallsFor(partAt(value, path)).map((text) => changeAt(value, path, () => text)));

/** The JSON value as bytes that no strict reader may accept. */
function unreadable(value) {
  const text = JSON.stringify(value);
  const cut = fc.integer({ min: 1, max: text.length - 1 });
  return fc.oneof(
    fc
      .tuple(anyPathIn(value), fc.constantFrom(...UNREADABLE))
      .map(([path, json]) => JSON.stringify(changeAt(value, path, () => HOLE)).replace(`"${HOLE}"`, json))
      .map((json) => Buffer.from(json)),
    cut.map((end) => Buffer.from(text.slice(0, end))),
    cut.map((at) => Buffer.from(text).fill(0xff, at, at + 1)),
  );
}

/** Either of the two, as `{ bytes, isUnreadable }`. */
export const damaged = (value) =>
  fc.oneof(
    {
      weight: 6,
      arbitrary: changed(value).map((each) => ({
        bytes: Buffer.from(JSON.stringify(each)),
        isUnreadable: false,
      })),
    },
    { weight: 1, arbitrary: unreadable(value).map((bytes) => ({ bytes, isUnreadable: true })) },
  );
