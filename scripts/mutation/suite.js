import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'expect';
import fc from 'fast-check';
import { bind } from 'jest-each';
import { freshLoader } from './modules.js';

const FOLDERS = ['libs/domain/src', 'libs/connectors/src'];

/** What a property test throws in place of running. Each takes seconds, and would run again for every survivor. */
export class LeftOut extends Error {}
const examplesOnly = {
  ...fc,
  assert() {
    throw new LeftOut();
  },
};

/** Fuzz specs are left out too, and those of the senders, which are not mutated. To leave a test out can only lower the score. */
export const specFiles = () =>
  FOLDERS.flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => join(folder, file)))
    .filter((file) => /(?<!\.fuzz)\.spec\.ts$/.test(file) && !file.includes('sending'))
    .sort();

/** The specs on a fresh copy of the domain, under as much of Jest as they use. Gives the tests of a file. */
export function freshSuite() {
  const [files, titles] = [new Map(), []];
  let tests;

  const it = (title, body) => tests.push({ name: [...titles, title].join(' '), body });
  function describe(title, body) {
    titles.push(title);
    body();
    titles.pop();
  }
  for (const define of [it, describe]) define.each = bind(define, false);
  const jest = { describe, expect, it, test: it };
  const load = freshLoader({ '@jest/globals': jest, 'fast-check': { default: examplesOnly } });

  return async (file) => {
    if (!files.has(file)) {
      files.set(file, (tests = []));
      Object.assign(globalThis, jest);
      await load(file);
    }
    return files.get(file);
  };
}
