import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { describeNeeding } from '../../../../../test/support/stack.js';
import { temporaryDirectory } from '../../../../../test/support/stack-process.js';
import { isolate } from './isolation.js';

const NOBODY = { uid: 65534, gid: 65534 };
const server = (user) => ({ name: 'status', command: 'cat', args: ['/proc/self/status'], ...user });

const folder = temporaryDirectory();
afterAll(() => rmSync(folder, { recursive: true }));

it.each([
  [{}, 'a uid and a gid'],
  [{ uid: 2001 }, 'a uid and a gid'],
  [{ uid: 0, gid: 2001 }, 'a uid that is neither'],
  [{ uid: process.getuid(), gid: 2001 }, 'a uid that is neither'],
  [{ uid: 2001, gid: 0 }, 'a gid that is neither'],
  [{ uid: 2001, gid: process.getgid() }, 'a gid that is neither'],
])('a server with %j is refused', (user, message) =>
  expect(isolate(server(user), {})).rejects.toThrow(message),
);

describeNeeding(
  { what: 'root', present: process.getuid() === 0, required: false },
  'a server with a user of its own',
  () => {
    function keyFile(mode, owner = 0) {
      const file = join(folder, `${mode}-${owner}.json`);
      writeFileSync(file, '{}');
      chownSync(file, owner, 0);
      chmodSync(file, mode);
      chmodSync(folder, 0o755);
      return file;
    }

    it.each([
      ['WRIT_SEALING_KEY_FILE', 0o644, 0, 'cannot read WRIT_SEALING_KEY_FILE'],
      ['WRIT_KAFKA_KEY_FILE', 0o604, 0, 'cannot read WRIT_KAFKA_KEY_FILE'],
      ['WRIT_KEYRING_FILE', 0o666, 0, 'cannot change WRIT_KEYRING_FILE'],
      ['WRIT_SIGNING_KEY_FILE', 0o040, NOBODY.uid, 'cannot change WRIT_SIGNING_KEY_FILE'],
    ])('is refused while %s is open to it', (name, mode, owner, message) =>
      expect(isolate(server(NOBODY), { [name]: keyFile(mode, owner) })).rejects.toThrow(message),
    );

    it('keeps no capability, even of a dispatch that is not root and holds them as ambient ones', async () => {
      const keys = { WRIT_SIGNING_KEY_FILE: keyFile(0o640), WRIT_KEYRING_FILE: keyFile(0o644) };
      const { command, args } = await isolate(server(NOBODY), keys);
      const holding = ['--reuid=65534', '--inh-caps=+setuid', '--ambient-caps=+setuid'];
      const statusOf = (...words) => execFileSync('setpriv', [...holding, ...words], { encoding: 'utf8' });
      expect(statusOf('cat', '/proc/self/status')).toMatch(/^CapPrm:\s0+80$/m);
      expect(statusOf(command, ...args)).toMatch(/^CapPrm:\s0+$/m);
    });
  },
);
