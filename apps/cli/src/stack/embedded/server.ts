import { createHash, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import type { PGlite } from '@electric-sql/pglite';
import { within } from '#async';
import { MINUTE, SECOND } from '#contracts';
import { LOOPBACK } from '../ports.js';
import { ADMIN } from '../site.js';
import { Backend } from './backend.js';
import { fatal, int32, message, MessageReader, strings, typeOf } from './wire.js';

const PROTOCOL_3 = 3;
const ENCRYPTION_REQUESTS = [80877103, 80877104];
const ASK_FOR_PASSWORD = message('R', int32(3));
/** A connection that stalls inside a transaction holds up every other. */
const LONGEST_STALL = 15 * SECOND;

interface DatabaseServer {
  port: number;
  close(): Promise<void>;
}

const digest = (text: string | Buffer): Buffer => createHash('sha256').update(text).digest();

/** @returns the role that logged in */
async function logIn(socket: Socket, reader: MessageReader, passwords: Map<string, string>): Promise<string> {
  let greeting = await reader.greeting();
  while (ENCRYPTION_REQUESTS.includes(greeting.readInt32BE())) {
    socket.write('N');
    greeting = await reader.greeting();
  }
  if (greeting.readInt16BE() !== PROTOCOL_3) throw new Error('The client speaks another protocol.');
  const fields = greeting.toString('utf8', 4).split('\0');
  const role = fields.find((_, index) => index % 2 === 1 && fields[index - 1] === 'user') ?? '';

  socket.write(ASK_FOR_PASSWORD);
  const given = await reader.password();
  const expected = passwords.get(role);
  if (expected !== undefined && timingSafeEqual(digest(given), digest(expected))) return role;
  socket.write(fatal('28P01', 'password authentication failed'));
  throw new Error('The password is wrong.');
}

/** Messages up to one that asks for an answer: Query, Sync or Flush. */
async function nextRequest(reader: MessageReader): Promise<Buffer[]> {
  const request: Buffer[] = [];
  for (;;) {
    const next = await reader.next();
    if (typeOf(next) === 'X') throw new Error('The client left.');
    request.push(next);
    if ('QSH'.includes(typeOf(next))) return request;
  }
}

async function serveConnection(
  socket: Socket,
  reader: MessageReader,
  backend: Backend,
  role: string,
): Promise<never> {
  const stalled = (): Error => {
    socket.write(fatal('25P03', 'terminating connection due to idle-in-transaction timeout'));
    return new Error('The client stalled.');
  };
  for (;;) {
    const first = await nextRequest(reader);
    await backend.exclusively(role, async () => {
      socket.write(await backend.send(first));
      while (!backend.idle) {
        socket.write(await backend.send(await within(LONGEST_STALL, nextRequest(reader), stalled)));
      }
    });
  }
}

/**
 * Serves PGlite to PostgreSQL clients on loopback. A connection keeps the backend from its first message until it is
 * idle again, so statements and transactions never interleave. All other session state is shared by the connections.
 */
export async function serve(
  database: PGlite,
  port: number,
  passwords: Map<string, string>,
): Promise<DatabaseServer> {
  const { rows } = await database.query<{ name: string; setting: string }>(
    `SELECT name, setting FROM pg_settings WHERE name IN
     ('server_version', 'server_encoding', 'client_encoding', 'standard_conforming_strings', 'integer_datetimes', 'DateStyle')`,
  );
  const welcome = Buffer.concat([
    message('R', int32(0)),
    ...rows.map(({ name, setting }) => message('S', strings(name, setting))),
    message('Z', Buffer.from('I')),
  ]);
  const backend = new Backend(database);
  const sockets = new Set<Socket>();

  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket)).on('error', () => socket.destroy());
    const reader = new MessageReader(socket);
    within(MINUTE, logIn(socket, reader, passwords), () => new Error('The client never logged in.'))
      .then((role) => {
        socket.write(welcome);
        return serveConnection(socket, reader, backend, role);
      })
      .catch(() => socket.destroySoon());
  }).listen(port, LOOPBACK);
  await once(server, 'listening');

  return {
    port: (server.address() as AddressInfo).port,
    close: () => {
      server.close();
      for (const socket of sockets) socket.destroy();
      return backend.exclusively(ADMIN, () => Promise.resolve());
    },
  };
}
