import {
  InvalidInput,
  isJsonObject,
  isLargeInteger,
  LargeInteger,
  LIMITS,
  type Effect,
  type Json,
  type JsonObject,
} from '#contracts';

type Change = (leaf: Json, pointer: string) => Json;

/** A copy, with each value that is neither an array nor an object changed. */
function mapLeaves(members: JsonObject, change: Change, at = ''): JsonObject {
  const map = (value: Json, pointer: string): Json => {
    if (Array.isArray(value)) return value.map((each, index) => map(each, `${pointer}/${index}`));
    return isJsonObject(value) ? mapLeaves(value, change, pointer) : change(value, pointer);
  };
  return Object.fromEntries(
    Object.entries(members).map(([key, value]) => [
      key,
      map(value, `${at}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`),
    ]),
  );
}

/** @throws InvalidInput, because a long key above many values would make these far larger than the arguments */
function pointersTo(args: JsonObject, isWanted: (leaf: Json) => boolean): string[] {
  const pointers: string[] = [];
  let length = 0;
  mapLeaves(args, (leaf, pointer) => {
    if (!isWanted(leaf)) return leaf;
    if ((length += pointer.length) > LIMITS.effectBytes)
      throw new InvalidInput('arguments: hold too many large integers under long names');
    pointers.push(pointer);
    return leaf;
  });
  return pointers;
}

const isDigits = (leaf: Json): leaf is string => typeof leaf === 'string' && isLargeInteger(leaf);

/** Whether any text could stand for a large integer. @throws InvalidInput */
export const hasLongDigits = (args: JsonObject): boolean => pointersTo(args, isDigits).length > 0;

/** A copy in which the digits at these JSON Pointers are numbers. */
export function withIntegersAt(args: JsonObject, pointers: string[]): JsonObject {
  const wanted = new Set(pointers);
  return mapLeaves(args, (leaf, pointer) =>
    isDigits(leaf) && wanted.has(pointer) ? new LargeInteger(leaf) : leaf,
  );
}

/** How an effect holds its arguments: large integers as text, with a list of where they are. @throws InvalidInput */
export function storedArguments(args: JsonObject): Pick<Effect, 'arguments' | 'integers'> {
  const integers = pointersTo(args, (leaf) => leaf instanceof LargeInteger).sort();
  if (integers.length === 0) return { arguments: args };
  return {
    arguments: mapLeaves(args, (leaf) => (leaf instanceof LargeInteger ? leaf.digits : leaf)),
    integers,
  };
}

/** An effect's arguments as rules read them and the downstream gets them. */
export const exactArguments = ({ arguments: args, integers }: Effect): JsonObject =>
  integers ? withIntegersAt(args, integers) : args;

export interface WithStandIns {
  copy: JsonObject;
  /** The large integer behind each stand-in. */
  integers: ReadonlyMap<Json, LargeInteger>;
  restore: () => JsonObject;
}

/**
 * A copy for a validator that knows only doubles, and the way back. Each large integer gets a double of its own,
 * beyond any bound that a bundle can state. Rounding instead would make neighbouring ids look like duplicates.
 */
export function withStandIns(args: JsonObject): WithStandIns {
  const standIns = new Map<string, number>();
  const integers = new Map<Json, LargeInteger>();
  const copy = mapLeaves(args, (leaf) => {
    if (!(leaf instanceof LargeInteger)) return leaf;
    const sign = leaf.digits.startsWith('-') ? -1 : 1;
    const standIn = standIns.get(leaf.digits) ?? sign * (2 ** 53 + 2 * standIns.size);
    standIns.set(leaf.digits, standIn);
    integers.set(standIn, leaf);
    return standIn;
  });
  return {
    copy,
    integers,
    restore: () => (integers.size > 0 ? mapLeaves(copy, (leaf) => integers.get(leaf) ?? leaf) : copy),
  };
}
