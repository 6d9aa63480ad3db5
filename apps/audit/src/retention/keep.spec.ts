import { expect, it } from '@jest/globals';
import { DAY } from '#contracts';
import { keepFor } from './keep.js';

const retention = {
  keep: '90d',
  rules: [
    { label: 'health', region: 'eu', keep: '1d' },
    { label: 'health', keep: '7d' },
    { region: 'eu', keep: '30d' },
    { label: 'tax', keep: '2000d' },
  ],
};

it.each([
  [{ label: 'health', region: 'eu' }, 1],
  [{ label: 'health', region: 'us' }, 7],
  [{ label: 'health' }, 7],
  [{ label: 'tax', region: 'eu' }, 30],
  [{ region: 'eu' }, 30],
  [{ label: 'other', region: 'us' }, 90],
  [{}, 90],
  [undefined, 2000],
])('keeps %j for %i days', (dataClass, days) => expect(keepFor(retention, dataClass)).toBe(days * DAY));
