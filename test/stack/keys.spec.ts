import { readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LiveFile } from '#config';
import { InvalidInput, Jwks } from '#contracts';
import { generateKey, Keyring, KeyringBehind, Signer } from '#crypto';
import { commandsOf, runCommands } from '../docs/pages.js';
import { temporaryDirectory, writ } from '../support/stack.js';

let directory;
const path = (name) => join(directory, 'keys', `${name}.json`);
const read = (name) => JSON.parse(readFileSync(path(name), 'utf8'));
const keys = (command) =>
  writ(['keys', ...command.split(' '), '--dir', directory], { env: { WRIT_DATABASE_URL: undefined } });
const signedBy = (key) => ['{}', new Signer(key, key.kid).signBytes('{}')];

beforeEach(async () => {
  directory = temporaryDirectory();
  await keys('init');
});
afterEach(() => rmSync(directory, { recursive: true }));

test('a signing key is published before it signs, and a sealing key only once dispatch has it', async () => {
  const [policy, sealing] = [read('policy'), read('sealing')];
  await keys('rotate policy sealing --step prepare');
  const prepared = new Keyring(read('keyring'));
  expect(read('policy').kid).toBe(policy.kid);
  expect(prepared.sealingKey.kid).toBe(sealing.kid);

  const next = read('sealing').next;
  await keys('rotate policy sealing --step activate');
  expect(read('policy').kid).not.toBe(policy.kid);
  expect(prepared.signerOf(...signedBy(read('policy')))).toBe('policy');
  expect(read('sealing')).toMatchObject({ ...next, previous: [{ key: sealing }] });
  expect(new Keyring(read('keyring')).sealingKey.kid).toBe(next.kid);
  expect(new Keyring(read('keyring')).signerOf(...signedBy(policy))).toBe('policy');
  expect(JSON.stringify(read('keyring'))).not.toContain('"d"');
  expect(JSON.stringify(read('policy'))).not.toContain(policy.d);
});

test("the how-to's steps for production replace each key that they name", async () => {
  const kids = () => ['policy', 'sealing', 'master', 'gateway'].map((name) => read(name).kid);
  const before = kids();
  symlinkSync(directory, join(directory, '.writ'));
  await runCommands(commandsOf('docs/how-to/keys.md', 'Rotating in production'), { cwd: directory });
  expect(kids().filter((kid) => before.includes(kid))).toEqual([]);
});

test('a keyring finds a new key after any number of forgeries, and waits when it cannot know', async () => {
  const [live, stale] = [new Keyring(new LiveFile(path('keyring'), Jwks)), new Keyring(read('keyring'))];
  const [old, stranger] = [read('grants'), await generateKey()];
  await keys('rotate grants');
  for (let count = 0; count < 100; count++)
    expect(() => live.signerOf(...signedBy({ ...stranger, kid: `kid-${count}` }))).toThrow(InvalidInput);
  await keys('rotate grants');
  const genuine = read('grants');

  expect(live.signerOf(...signedBy(genuine))).toBe('grants');
  expect(() => stale.signerOf(...signedBy(genuine))).toThrow(KeyringBehind);
  expect(() => stale.signerOf(...signedBy({ ...stranger, voucher: genuine.voucher }))).toThrow(InvalidInput);
  expect(() => live.signerOf(...signedBy({ ...genuine, ...stranger, kid: genuine.kid }))).toThrow(
    InvalidInput,
  );

  writeFileSync(path('keyring'), '{"keys": [');
  expect(() => live.signerOf(...signedBy(stranger))).toThrow(KeyringBehind);
  expect(live.signerOf(...signedBy(old))).toBe('grants');
});

test('a step that could lose a key is refused with its cause', async () => {
  const refuses = async (command, cause) =>
    expect(await keys(command)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  await refuses('rotate master --step activate', 'No next key is prepared for master');
  await keys('rotate master');
  const master = read('master');
  await refuses('prune master', 'less than 10 minutes ago');
  await refuses('prune master --now', 'set WRIT_DATABASE_URL');
  writeFileSync(join(directory, 'keys.lock'), '');
  await refuses('rotate master', 'Another command');
  expect(read('master')).toEqual(master);
});
