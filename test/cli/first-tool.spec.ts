import { randomUUID } from 'node:crypto';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { mockServer } from '../client/mock-server.js';
import { commandsOf, runCommands } from '../docs/pages.js';
import { connection, stackDirectory, temporaryDirectory } from '../support/stack.js';

test("the first-tool guide's commands work as they are written", async () => {
  const [cwd, received] = [temporaryDirectory(), []];
  const api = await mockServer(({ method, url, headers }, response) => {
    received.push(`${method} ${url} ${headers.authorization}`);
    response.end('{}');
  });
  symlinkSync(stackDirectory(), join(cwd, '.writ'));
  // A reader is slower than this script, which has to wait for the request to appear.
  const script = commandsOf('docs/tutorials/first-tool.md')
    .replace('my-team', `t-${randomUUID()}`)
    .replace(/writ .* > waiting.json/, 'until $& && grep -q refunds waiting.json; do sleep 1; done');
  const env = { WRIT_URL: connection().url, API: api.url, API_KEY: 'key-1' };
  try {
    const stdout = await runCommands(script, { cwd, env });
    expect(stdout).toContain('Denied, as it should be.');
    expect(received).toEqual(['GET /orders/o-1 Bearer key-1', 'POST /orders/o-1/refunds Bearer key-1']);
  } finally {
    await api.close();
    rmSync(cwd, { recursive: true });
  }
}, 240_000);
