import { isDeepStrictEqual } from 'node:util';
import { giveWayAtTimes } from '#async';
import { Bundle, isJsonObject, type Difference, type Json, type JsonObject } from '#contracts';

export const EMPTY_BUNDLE = Bundle.parse({});

const TRAIL_BYTES = 128 * 1024;
const TRAIL_BYTES_EACH = 8 * 1024;

type Members = Map<string, Json>;

/** Undefined marks where other work can run. */
type Found = Generator<Difference | undefined>;

const membersOf = (object: JsonObject): Members => new Map(Object.entries(object));

/** A list's entries by their id or name, if each has one of its own. */
function entriesOf(list: Json | undefined): Members | undefined {
  if (!Array.isArray(list)) return undefined;
  const entries: Members = new Map();
  for (const entry of list) {
    const key = isJsonObject(entry) ? (entry.id ?? entry.name) : undefined;
    if (typeof key !== 'string' || entries.has(key)) return undefined;
    entries.set(key, entry);
  }
  return entries;
}

function* compareMembers(before: Members, after: Members, pathOf: (key: string) => string): Found {
  for (const key of new Set([...before.keys(), ...after.keys()])) {
    yield* compare(pathOf(key), before.get(key), after.get(key));
    yield;
  }
}

const fieldOf = (path: string, key: string): string =>
  /^[\w$-]+$/.test(key) ? `${path}${path && '.'}${key}` : `${path}[${JSON.stringify(key)}]`;

function* compare(path: string, before: Json | undefined, after: Json | undefined): Found {
  const isSection = /^\w+$/.test(path);
  const [old, fresh] = isSection ? [entriesOf(before), entriesOf(after)] : [];
  // The whole bundle and its sections are compared entry by entry, since that can pause.
  if (path !== '' && !(old && fresh) && isDeepStrictEqual(before, after)) return;

  if (before === undefined) yield { path, change: 'added', after };
  else if (after === undefined) yield { path, change: 'removed', before };
  else if (isJsonObject(before) && isJsonObject(after)) {
    yield* compareMembers(membersOf(before), membersOf(after), (key) => fieldOf(path, key));
  } else if (old && fresh) {
    yield* compareMembers(old, fresh, (key) => `${path}[${key}]`);
    const was = [...old.keys()].filter((key) => fresh.has(key));
    const is = [...fresh.keys()].filter((key) => old.has(key));
    if (!isDeepStrictEqual(was, is)) yield { path, change: 'reordered', before: was, after: is };
  } else yield { path, change: 'changed', before, after };
}

const asJson = (bundle: Bundle): Json => JSON.parse(JSON.stringify(bundle)) as Json;

/** What stops being enforced through this difference, if it begins or widens observing. */
function loosening({ path, after }: Difference, was: Bundle, { observe }: Bundle): string | undefined {
  const rule = /^rules\[(.+)\]\.mode$/.exec(path)?.[1];
  if (rule !== undefined)
    return after === 'observe' ? `The rule ${rule} is only observed, and no longer enforced.` : undefined;
  if (!observe) return undefined;
  const known = new Set(was.observe?.agents);
  const isLonger = Date.parse(observe.until) > Date.parse(was.observe?.until ?? '');
  const agents =
    path === 'observe' || path === 'observe.agents'
      ? observe.agents.filter((agent) => !known.has(agent))
      : path === 'observe.until' && isLonger
        ? observe.agents
        : [];
  return agents.length > 0
    ? `Rules and the floor are only observed, and not enforced, for ${agents.join(', ')} until ${observe.until}.`
    : undefined;
}

/** Field by field, with tools, rules and the like matched by their name or id. */
export async function differencesOf(before: Bundle, after: Bundle): Promise<Difference[]> {
  const [differences, giveWay] = [[] as Difference[], giveWayAtTimes()];
  const old = asJson(before);
  await giveWay();
  for (const difference of compare('', old, asJson(after))) {
    const loosens = difference && loosening(difference, before, after);
    if (difference) differences.push(loosens === undefined ? difference : { ...difference, loosens });
    await giveWay();
  }
  return differences;
}

/** Cuts differences down to fit an entry of the audit trail: a large one loses its values, and the last may be dropped. */
export function abridged(all: Difference[]): { differences: Difference[]; abridged: boolean } {
  const sizeOf = (difference: Difference): number => Buffer.byteLength(JSON.stringify(difference));
  const differences: Difference[] = [];
  let left = TRAIL_BYTES;
  for (const whole of all) {
    const kept = sizeOf(whole) > TRAIL_BYTES_EACH ? { path: whole.path, change: whole.change } : whole;
    left -= sizeOf(kept);
    if (left < 0) break;
    differences.push(kept);
  }
  return { differences, abridged: all.some((whole, index) => whole !== differences[index]) };
}
