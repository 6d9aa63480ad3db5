import { isCelList, isCelMap, type CelResult } from '@bufbuild/cel';
import type { Budget } from './budget.js';

/** Pays for a walk over the whole value. It pays as it goes, because a list can hold one value many times over. */
export function spendOnAll(value: CelResult, budget: Budget, times = 1): void {
  const length =
    typeof value === 'string' ? value.length / 8 : value instanceof Uint8Array ? value.length : 0;
  budget.spend(times * (10 + length));
  if (isCelList(value)) for (const item of value) spendOnAll(item, budget, times);
  else if (isCelMap(value)) {
    for (const [key, member] of value) {
      // A number is looked for among all the keys.
      budget.spend(typeof key === 'string' ? times * (20 + key.length / 8) : times * 2 * value.size);
      spendOnAll(member, budget, times);
    }
  }
}

/** V8 skips ahead only by the last 250 characters of what it looks for. */
export const stepsToSearch = (text: string, sought: string): number =>
  text.length * (sought.length > 250 ? sought.length / 16 : 1 / 4);

const sizeOf = (value: CelResult | undefined): number =>
  isCelList(value) || isCelMap(value) ? value.size : 0;

const lengthOf = (value: CelResult | undefined): number =>
  typeof value === 'string' || value instanceof Uint8Array ? value.length : 0;

type Price = (operands: CelResult[], budget: Budget) => number;

const search: Price = ([text, sought]) =>
  typeof text === 'string' && typeof sought === 'string' ? stepsToSearch(text, sought) : 0;

const compare: Price = ([left = null, right], budget) => {
  if (sizeOf(left) === sizeOf(right)) spendOnAll(left, budget, 2);
  return 0;
};

const lookUp = (key: CelResult | undefined, within: CelResult | undefined): number =>
  isCelMap(within) && typeof key !== 'string' ? 2 * within.size : lengthOf(key) / 8;

const parse: Price = ([text]) => 500 + 30 * lengthOf(text);

/** What the library's functions take besides the call itself. A method's target is its first operand. */
const PRICES = new Map(
  Object.entries<Price>({
    '_==_': compare,
    '_!=_': compare,
    '_[_]': ([within, key]) => lookUp(key, within),
    '@in': ([value, within = null], budget) => {
      if (isCelList(within)) spendOnAll(within, budget, 2);
      return lookUp(value, within);
    },
    indexOf: search,
    lastIndexOf: ([text, sought]) => (lengthOf(text) * (1 + lengthOf(sought))) / 4,
    split: (operands, budget) => search(operands, budget) + lengthOf(operands[0]),
    substring: ([text]) => lengthOf(text) / 8,
    charAt: ([text]) => lengthOf(text) / 8,
    trim: ([text]) => lengthOf(text),
    // Each replacement copies the whole text.
    replace: ([text, sought, put, most]) => {
      const asked = typeof most === 'bigint' ? Math.max(0, Number(most)) : lengthOf(text);
      const count = sought === '' ? asked : Math.min(asked, lengthOf(text));
      return (count + 1) * (10 + (lengthOf(text) * (1 + lengthOf(sought) / 250) + count * lengthOf(put)) / 4);
    },
    join: ([list = null, separator], budget) => {
      spendOnAll(list, budget);
      return (sizeOf(list) * lengthOf(separator)) / 8;
    },
    format: ([text, values = null], budget) => {
      spendOnAll(values, budget, 40);
      return 3 * lengthOf(text) + 6000 * sizeOf(values);
    },
    timestamp: parse,
    duration: parse,
  }),
);

/** Pays for a call into the library. */
export function spendOnCall(name: string, operands: CelResult[], budget: Budget): void {
  const price = PRICES.get(name);
  // A function like `getHours` builds a formatter for its time zone.
  const fixed = name.startsWith('get') ? (operands.length > 1 ? 15_000 : 500) : 200;
  budget.spend(
    fixed +
      (price?.(operands, budget) ?? 3 * operands.reduce<number>((sum, each) => sum + lengthOf(each), 0)),
  );
}
