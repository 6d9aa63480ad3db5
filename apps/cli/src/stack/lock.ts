import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import type { DataDirectory } from './data-directory.js';

const SOCKET = 'writ.sock';

async function isAnswered(): Promise<boolean> {
  const socket = connect(SOCKET);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ECONNREFUSED') return false;
    throw error;
  } finally {
    socket.destroy();
  }
}

/**
 * Claims the directory by listening on a socket in it. Unlike a lock file, that claim ends exactly when its
 * process does. The directory becomes the working directory, because a socket's path may be only about 100 bytes long.
 * @returns a function that releases the claim
 */
export async function lock(directory: DataDirectory): Promise<() => void> {
  mkdirSync(directory.root, { recursive: true, mode: 0o700 });
  process.chdir(directory.root);
  if (directory.has(SOCKET)) {
    if (await isAnswered()) throw new Error(`A stack is already running in ${directory.root}.`);
    rmSync(SOCKET);
  }
  const server = createServer((socket) => socket.destroy()).listen(SOCKET);
  await once(server, 'listening');
  return () => server.close();
}
