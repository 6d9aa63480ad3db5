import type { Money } from '../base/money.js';

const MOST_WHOLE_DIGITS = 14;

/**
 * The first of 10, 20, 50, 100 and so on, in minor units, that admits an amount. A limit that Writ proposes so
 * leaves room for the next call like it.
 */
export function roundLimit({ amount, currency }: Money): Money {
  const decimals = amount.split('.')[1]?.length ?? 0;
  const units = BigInt(amount.replace('.', ''));
  const power = 10n ** BigInt(Math.max(1, String(units).length - 1));
  const round = power * ([1n, 2n, 5n].find((step) => step * power >= units) ?? 10n);
  const most = 10n ** BigInt(MOST_WHOLE_DIGITS + decimals) - 1n;
  const digits = String(round > most && units <= most ? most : round).padStart(decimals + 1, '0');
  return { amount: decimals ? `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}` : digits, currency };
}
