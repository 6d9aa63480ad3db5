import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import getPort from 'get-port';
import which from 'which';
import { commandsOf, runCommands } from '../docs/pages.js';
import { eventually, temporaryDirectory } from './stack.js';

export const NEEDS_VAULT = {
  what: 'vault on the PATH',
  present: which.sync('vault', { nothrow: true }) !== null,
};

/** A development Vault on loopback, with the transit key `writ` and a token that has only the shipped policy. */
export async function startVault() {
  const [folder, root] = [temporaryDirectory(), randomUUID()];
  const address = `127.0.0.1:${await getPort({ host: '127.0.0.1' })}`;
  const child = spawn('vault', ['server', '-dev', '-dev-no-store-token', `-dev-listen-address=${address}`], {
    env: { PATH: process.env.PATH, HOME: folder, VAULT_DEV_ROOT_TOKEN_ID: root },
    stdio: 'ignore',
  });
  const ended = once(child, 'exit');
  const stop = async () => {
    child.kill('SIGKILL');
    await ended;
    rmSync(folder, { recursive: true });
  };
  const write = async (path: string, body: object = {}) => {
    const response = await fetch(`http://${address}/v1/${path}`, {
      method: 'POST',
      headers: { 'x-vault-token': root },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${path}: ${text}`);
    return text && JSON.parse(text);
  };
  const tokenFile = join(folder, 'vault-token');
  const renewToken = async (fields = {}) => {
    const { auth } = await write('auth/token/create', {
      policies: ['writ'],
      no_default_policy: true,
      ...fields,
    });
    writeFileSync(tokenFile, `${auth.client_token}\n`);
    return auth.client_token;
  };
  try {
    await eventually(() => write('sys/tools/random'));
    symlinkSync(resolve('infra'), join(folder, 'infra'));
    await runCommands(commandsOf('docs/how-to/vault.md', 'Prepare the engine'), {
      cwd: folder,
      env: { HOME: folder, VAULT_ADDR: `http://${address}`, VAULT_TOKEN: root },
    });
  } catch (error) {
    await stop();
    throw error;
  }
  const env = { WRIT_TRANSIT_URL: `http://${address}/v1/transit`, WRIT_TRANSIT_TOKEN_FILE: tokenFile };
  return { env, write, renewToken, stop };
}
