import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { jsonFromWindows, NON_ASCII } from '../../../../../test/support/saved.js';
import { listedServer } from './server-list.js';

const folder = mkdtempSync(join(tmpdir(), 'writ-servers-'));
afterAll(() => rmSync(folder, { recursive: true }));

it('a list may have a BOM, CRLF and any text, and one that is not UTF-8 lists nothing', async () => {
  const [file, errors] = [join(folder, 'servers.json'), []];
  const log = { error: (_what, { message }) => errors.push(message) };
  const find = () => listedServer('acme', 'files', { environment: { WRIT_MCP_SERVERS_FILE: file }, log });
  const serving = (path) => ({
    servers: [{ name: 'files', tenants: ['acme'], command: 'serve', args: [path] }],
  });

  writeFileSync(file, jsonFromWindows(serving(NON_ASCII)));
  expect((await find()).args).toEqual([NON_ASCII]);

  writeFileSync(file, JSON.stringify(serving('/home/zoë')), 'latin1');
  expect([await find(), errors]).toEqual([undefined, ['the content is not UTF-8']]);
});
