// What the network and TLS specs run inside their namespaces: `actor.js ROLE JSON`. Each role prints one line of JSON.
/* global AbortSignal, console, fetch, process, URL */
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

const roles = {
  /** A downstream system that takes any call, and answers each with the calls so far. */
  async shop({ port }) {
    const received = [];
    const server = createHttpServer(({ url, socket }, response) => {
      if (url !== '/received') received.push({ url, from: socket.remoteAddress.replace('::ffff:', '') });
      response.setHeader('content-type', 'application/json').end(JSON.stringify({ id: 'ext-1', received }));
    });
    await once(server.listen(port), 'listening');
    return 'listening';
  },

  /** Servers that offer no TLS and ask for a password. The port `report` tells what each has heard. */
  async plain({ smtp, postgres, kafka, report }) {
    const heard = { smtp: '', postgres: '', kafka: '' };
    const serve = (name, port, answer, greeting = '') =>
      createServer((socket) => {
        socket.on('error', () => {}).write(greeting);
        socket.setEncoding('latin1').on('data', (text) => {
          heard[name] += text;
          const reply = answer(text);
          if (reply) socket.write(reply, 'latin1');
          else socket.end();
        });
      }).listen(port);
    const MAIL = { EHLO: '250-mail\r\n250 AUTH PLAIN\r\n', STAR: '502 No\r\n', AUTH: '535 No\r\n' };
    const ASK_PASSWORD = 'R\0\0\0\x08\0\0\0\x03';
    const servers = [
      serve('smtp', smtp, (text) => MAIL[text.slice(0, 4)], '220 mail\r\n'),
      serve('postgres', postgres, (text) =>
        text.length === 8 ? 'N' : text.includes('user') && ASK_PASSWORD,
      ),
      serve('kafka', kafka, () => undefined),
      createHttpServer((_request, response) => {
        response.end(JSON.stringify(heard));
        for (const name in heard) heard[name] = '';
      }).listen(report),
    ];
    await Promise.all(servers.map((server) => once(server, 'listening')));
    return 'listening';
  },

  /** Stands for the TLS proxy in front of the gateway. */
  async proxy({ host, port, gateway }) {
    const server = createServer((socket) =>
      pipeline(socket, connect(Number(new URL(gateway).port), '127.0.0.1'), socket, () => {}),
    );
    await once(server.listen(port, host), 'listening');
    return 'listening';
  },

  async administrator({ connection, bundle, permissions, destination, secrets = {} }) {
    const { developmentToken, WritClient } = await import('#client');
    const signIn = async (user, roles) =>
      new WritClient({
        url: connection.url,
        token: await developmentToken(connection, { tenant: 'acme', user, roles }),
      });
    const admin = await signIn('root', ['admin', 'policy-admin']);
    await admin.applyBundle(bundle);
    await admin.putSecret('shop-key', { value: 'the-key-of-the-shop', destination });
    for (const [name, secret] of Object.entries(secrets)) await admin.putSecret(name, secret);
    await admin.putUser('rep', { active: true, permissions });
    await admin.putAgent('assistant', { active: true, owner: 'rep', permissions });
    const terms = { agent: 'assistant', integration: 'helpdesk', purpose: 'Help', maxEffect: 'high_impact' };
    const { grant, key } = await (await signIn('rep')).startTask({ ...terms, permissions, expiresIn: '1h' });
    return { grant: grant.id, key };
  },

  async workload({ intent, ...settings }) {
    const { Workload } = await import('#client');
    return new Workload(settings).send(intent, { timeout: 60_000 });
  },

  /** The same, with the user's approval if it is needed. */
  async approved({ connection, intent, ...handover }) {
    const { developmentToken, poll, Workload, WritClient } = await import('#client');
    const { url } = connection;
    const rep = new WritClient({
      url,
      token: await developmentToken(connection, { tenant: 'acme', user: 'rep' }),
    });
    async function approve({ intentId }) {
      const find = async () => (await rep.approvals().all()).find((each) => each.intentId === intentId);
      const { id, fingerprint } = await poll('the approval request', find);
      await rep.approve(id, { fingerprint });
    }
    return new Workload({ ...handover, url }).send(intent, { timeout: 60_000, onPending: approve });
  },

  /** A call with nothing in between. */
  get: ({ url }) =>
    fetch(url, { signal: AbortSignal.timeout(20_000) }).then(
      (response) => response.json(),
      (error) => ({ error: error.cause?.code ?? error.name }),
    ),
};

const [role, input] = process.argv.slice(2);
console.log(JSON.stringify(await roles[role](JSON.parse(input))));
