import { expect, test } from '@jest/globals';
import { tabulate } from './report.js';

test('a column shows a field or what a function gives, and is blank only for what is absent', () => {
  const items = [
    { id: 'a', version: 0, by: null },
    { id: 'b', by: 'kim' },
  ];
  expect(tabulate(items, { VERSION: 'version', BY: 'by', ID: ({ id }) => `#${id}` })).toEqual([
    'VERSION  BY   ID',
    '0             #a',
    '         kim  #b',
  ]);
});
