import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { JsonObject } from '#contracts';
import { jsonFromWindows, NON_ASCII } from '../../../test/support/saved.js';
import { LiveFile } from './environment.js';

const folder = mkdtempSync(join(tmpdir(), 'writ-clés-'));
afterAll(() => rmSync(folder, { recursive: true }));

it('a key file may have a BOM, CRLF and any text, and one that is not UTF-8 is refused by name', () => {
  const path = join(folder, 'key.json');
  writeFileSync(path, jsonFromWindows({ kid: NON_ASCII }));
  const file = new LiveFile(path, JsonObject);
  expect(file.read()).toEqual({ kid: NON_ASCII });

  writeFileSync(path, '{"kid": "Zoë"}', 'latin1');
  expect(() => file.read()).toThrow('key.json cannot be used: the content is not UTF-8');
  expect(() => new LiveFile(path, JsonObject)).toThrow('not UTF-8');
});
