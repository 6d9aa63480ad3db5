import { expect, it } from '@jest/globals';
import { HOUR, toTime, type PrintRecord } from '#contracts';
import { PrintRecords } from './print-records.js';

const names = { kind: 'prints', tenant: 'acme', id: 'key/kid', source: 'key', reader: 'kid' } as const;
const published = (at: number): PrintRecord => ({ ...names, version: 1, at: toTime(at), sealed: 'prints' });

function withdrawn(): PrintRecords {
  const records = new PrintRecords();
  records.apply(published(0));
  records.apply({ ...names, version: 2, at: toTime(0), forgetAt: toTime(HOUR) });
  return records;
}

it('lets no late duplicate undo a withdrawal, and keeps nothing of it after its time', () => {
  const records = withdrawn();
  records.forget(HOUR - 1);
  records.apply(published(0));
  expect(records.of('acme')).toEqual([]);
  records.forget(HOUR);
  expect(records.versionOf('acme', names.id)).toBe(0);
});

it('takes the prints of a restored value from a writer that has forgotten their withdrawal', () => {
  const records = withdrawn();
  records.apply(published(HOUR));
  expect(records.of('acme')).toEqual([published(HOUR)]);
});
