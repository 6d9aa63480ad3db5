import { celList, isCelList, isCelMap, type CelResult, type CelValue } from '@bufbuild/cel';
import type { Budget } from './budget.js';
import { stepsToSearch } from './prices.js';

/** Gives what the library's function would, or undefined for operands that are left to the library. */
export type Shortcut = (budget: Budget, a: CelResult, b?: CelResult, c?: CelResult) => CelValue | undefined;

const isNumber = (value: unknown): value is number | bigint =>
  typeof value === 'number' || typeof value === 'bigint';

const isScalar = (value: unknown): boolean => value === null || typeof value !== 'object';

function equals(budget: Budget, a: CelResult, b?: CelResult): boolean | undefined {
  if (typeof a === 'string' && typeof b === 'string') budget.spend(Math.min(a.length, b.length) / 16);
  if (isNumber(a) && isNumber(b)) return a <= b && a >= b;
  return isScalar(a) && isScalar(b) ? a === b : undefined;
}

type Ordered = string | number | bigint;

const ordering =
  (holds: (a: Ordered, b: Ordered) => boolean): Shortcut =>
  (budget, a, b) => {
    if (isNumber(a) && isNumber(b)) return typeof a === typeof b ? holds(a, b) : holds(Number(a), Number(b));
    if (typeof a !== 'string' || typeof b !== 'string') return undefined;
    budget.spend(Math.min(a.length, b.length) / 4);
    return holds(a, b);
  };

const ofTexts =
  (steps: (a: string, b: string) => number, test: (a: string, b: string) => boolean): Shortcut =>
  (budget, a, b) => {
    if (typeof a !== 'string' || typeof b !== 'string') return undefined;
    budget.spend(steps(a, b));
    return test(a, b);
  };

const inCase =
  (letters: RegExp, change: (text: string) => string): Shortcut =>
  (budget, text) => {
    if (typeof text !== 'string') return undefined;
    budget.spend(10 + text.length / 4);
    if (!/[\u0080-\uffff]/.test(text)) return change(text);
    return text.replace(letters, (run) => {
      budget.spend(15);
      return change(run);
    });
  };

const size: Shortcut = (budget, value) => {
  if (typeof value !== 'string') return isCelList(value) || isCelMap(value) ? BigInt(value.size) : undefined;
  budget.spend(30 + value.length / 4);
  const narrowed = value.replace(/[\ud800-\udbff][\udc00-\udfff]/g, () => {
    budget.spend(15);
    return ' ';
  });
  return BigInt(narrowed.length);
};

/**
 * The usual operations, by how they are written: `_.name/1` is a method with one operand, which is its target. The
 * library tries each overload in turn, and its lists and `replace` take quadratic time.
 */
export const SHORTCUTS = new Map(
  Object.entries<Shortcut>({
    '!_/1': (_, a) => (typeof a === 'boolean' ? !a : undefined),
    '_==_/2': equals,
    '_!=_/2': (budget, a, b) => {
      const same = equals(budget, a, b);
      return same === undefined ? undefined : !same;
    },
    '_<_/2': ordering((a, b) => a < b),
    '_<=_/2': ordering((a, b) => a <= b),
    '_>_/2': ordering((a, b) => a > b),
    '_>=_/2': ordering((a, b) => a >= b),
    '_+_/2': (budget, a, b) => {
      if (typeof a === 'number' && typeof b === 'number') return a + b;
      if (typeof a === 'string' && typeof b === 'string') {
        budget.spend((a.length + b.length) / 8);
        return a + b;
      }
      if (!isCelList(a) || !isCelList(b)) return undefined;
      budget.spend(50 + 8 * (a.size + b.size));
      return celList([...a, ...b]);
    },
    '_[_]/2': (budget, within, key) => {
      if (isCelList(within) && typeof key === 'bigint') return within.get(Number(key));
      if (!isCelMap(within) || typeof key !== 'string') return undefined;
      budget.spend(key.length / 8);
      return within.get(key);
    },
    '@in/2': (budget, value, within) => {
      if (!isCelList(within) || !isScalar(value)) return undefined;
      for (let index = 0; index < within.size; index++) {
        budget.spend(3);
        const same = equals(budget, value, within.get(index));
        if (same !== false) return same;
      }
      return false;
    },
    'size/1': size,
    '_.size/1': size,
    '_.contains/2': ofTexts(stepsToSearch, (a, b) => a.includes(b)),
    '_.startsWith/2': ofTexts(
      (_, b) => b.length / 4,
      (a, b) => a.startsWith(b),
    ),
    '_.endsWith/2': ofTexts(
      (_, b) => b.length / 4,
      (a, b) => a.endsWith(b),
    ),
    '_.lowerAscii/1': inCase(/[A-Z]+/g, (text) => text.toLowerCase()),
    '_.upperAscii/1': inCase(/[a-z]+/g, (text) => text.toUpperCase()),
    '_.replace/3': (budget, text, sought, put) => {
      if (typeof text !== 'string' || typeof sought !== 'string' || typeof put !== 'string' || !sought)
        return undefined;
      budget.spend(30 + stepsToSearch(text, sought));
      const pieces = text.split(sought);
      budget.spend(pieces.length * (5 + put.length / 8));
      return pieces.join(put);
    },
  }),
);
