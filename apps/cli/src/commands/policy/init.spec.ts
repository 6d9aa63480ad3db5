import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { Ajv } from 'ajv';
import { parse } from 'yaml';
import { init } from './init.js';

const root = mkdtempSync(join(tmpdir(), 'writ-init-'));
const newFolder = () => mkdtempSync(join(root, 'in-'));
const read = (...path) => parse(readFileSync(join(...path), 'utf8'));
jest.spyOn(console, 'log').mockImplementation(() => {});
afterAll(() => rmSync(root, { recursive: true }));

test('the schema takes real bundles, and refuses a misspelt field or category', async () => {
  const folder = newFolder();
  await init(folder, { api: 'https://api.example' });
  const fits = new Ajv({ strict: false, validateFormats: false }).compile(read(folder, 'bundle.schema.json'));
  const others = ['docs/examples', 'apps/demo/src/tour', 'test/bench/retail'];
  for (const each of [folder, ...others]) expect(fits(read(each, 'bundle.yaml')) || fits.errors).toBe(true);

  const [tool] = read(folder, 'bundle.yaml').tools;
  expect(fits({ tools: [{ ...tool, scopes: [] }] })).toBe(false);
  expect(fits({ tools: [{ ...tool, category: 'reed' }] })).toBe(false);
});

test.each([
  ['http://localhost:8080/a$&b', ['127.0.0.1/32', '::1/128']],
  ['http://10.1.2.3/a', ['10.1.2.3/32']],
  ['https://shop.example/v2', []],
])('the connector for %s lists the networks that its address tells', async (api, networks) => {
  const folder = newFolder();
  await init(folder, { api });
  expect(read(folder, 'bundle.yaml').connectors).toMatchObject([{ baseUrl: api, networks }]);
});

test('nothing is written over a file, or for an address that is no URL', () => {
  const folder = newFolder();
  writeFileSync(join(folder, 'scenarios.yaml'), 'mine');
  expect(() => init(folder, { api: 'https://api.example' })).toThrow('scenarios.yaml exists already');
  expect(() => init(folder, { api: 'localhost:8080' })).toThrow('--api');
  expect(() => init(folder, { api: 'http://shop.example' })).toThrow('--network');
  expect(readdirSync(folder)).toEqual(['scenarios.yaml']);
  expect(read(folder, 'scenarios.yaml')).toBe('mine');
});
