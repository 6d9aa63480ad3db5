import { readdirSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { groupBy } from '#async';

const MOST_FILES = 20;

it(`no source folder has more than ${MOST_FILES} files side by side, specs included`, () => {
  const files = ['apps', 'libs']
    .flatMap((root) => readdirSync(root, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile() && /^\w+\/[^/]+\/src\b/.test(entry.parentPath));
  const folders = [...groupBy(files, ({ parentPath }) => parentPath)];
  expect(folders.map(([folder]) => folder)).toContain('libs/domain/src');

  const crowded = folders.filter(([, entries]) => entries.length > MOST_FILES);
  expect(crowded.map(([folder, { length }]) => `${folder} has ${length}: sort them by subject`)).toEqual([]);
});
