import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { Hours } from '#contracts';
import { SEEDED } from '../../../../test/support/fixtures.js';
import { isWithinHours } from './hours.js';

const isOpen = (time: string | number, fields: object) =>
  isWithinHours(
    Hours.parse({ timeZone: 'Australia/Sydney', from: '09:00', to: '17:00', ...fields }),
    new Date(time).getTime(),
  );

describe('hours', () => {
  it.each([
    ['2030-01-31T09:00:00+11:00', true],
    ['2030-01-31T08:59:59+11:00', false],
    ['2030-01-31T16:59:59+11:00', true],
    ['2030-01-31T17:00:00+11:00', false],
    ['2030-07-31T09:00:00+11:00', false],
    ['2030-07-31T09:00:00+10:00', true],
  ])('follow the wall clock through the seasons: %s', (time, expected) => {
    expect(isOpen(time, {})).toBe(expected);
  });

  it.each([
    ['2030-02-01T23:00:00+11:00', true],
    ['2030-02-02T00:00:00+11:00', true],
    ['2030-02-02T23:00:00+11:00', false],
    ['2030-02-01T01:00:00+11:00', false],
  ])("give Friday's night to Friday: %s", (time, expected) => {
    expect(isOpen(time, { from: '22:00', to: '06:00', days: ['fri'] })).toBe(expected);
  });

  it.each([
    ['2030-02-01T22:00:00+11:00', true],
    ['2030-02-01T21:59:00+11:00', false],
    ['2030-02-02T05:59:00+11:00', true],
    ['2030-02-02T06:00:00+11:00', false],
  ])('over midnight include their start and not their end: %s', (time, expected) => {
    expect(isOpen(time, { from: '22:00', to: '06:00' })).toBe(expected);
  });

  it("carry Sunday's night into Monday", () => {
    expect(isOpen('2030-02-04T01:00:00+11:00', { from: '22:00', to: '06:00', days: ['sun'] })).toBe(true);
  });

  it('put every instant in a window or its opposite, and none on no day', () => {
    fc.assert(
      fc.property(fc.integer({ min: 0, max: 2 ** 31 - 1 }), (seconds) => {
        const time = seconds * 1000;
        expect(isOpen(time, { from: '17:00', to: '09:00' })).toBe(!isOpen(time, {}));
        expect(isOpen(time, { from: '00:00', to: '24:00' })).toBe(true);
        expect(isOpen(time, { from: '00:00', to: '24:00', days: [] })).toBe(false);
      }),
      { ...SEEDED, numRuns: 50 },
    );
  });
});
