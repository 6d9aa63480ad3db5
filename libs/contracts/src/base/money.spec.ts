import { expect, it } from '@jest/globals';
import { minorUnits, Money, validate } from '#contracts';

it.each([
  ['120', 'aud', '120.00', 12000n],
  ['007.500', 'AUD', '7.50', 750n],
  ['0.1', 'AUD', '0.10', 10n],
  ['500.0', 'JPY', '500', 500n],
  ['1.5', 'KWD', '1.500', 1500n],
  ['99999999999999.99', 'AUD', '99999999999999.99', 9999999999999999n],
])('%s %s is %s', (amount, currency, normal, minor) => {
  const money = Money.parse({ amount, currency });
  expect(money).toEqual({ amount: normal, currency: currency.toUpperCase() });
  expect(Money.parse(money)).toEqual(money);
  expect(minorUnits(money)).toBe(minor);
});

it.each(['1.001', '-1', '+1', '1e3', '1,000', '.5', '1.', ' 1', '1\n', '', '١', '100000000000000', 1])(
  'the amount %j is refused by name, never rounded',
  (amount) => expect(() => validate(Money, { amount, currency: 'AUD' })).toThrow(/^amount: /),
);

it.each(['ZZZ', '$', ''])('the currency %j is refused by name', (currency) => {
  expect(() => validate(Money, { amount: '1', currency })).toThrow(/^currency: /);
});
