import { TASK } from '../tenant.js';
import { posted, sampled } from './sample.js';

/** What the gateway serves besides the API. */
export const PAGES = {
  'GET /': sampled(),
  'GET /console': sampled(),
  'GET /console/*': sampled(() => ({ ids: ['approvals'] })),
  'GET /console/assets/*': sampled(async (t) => ({
    ids: [/assets\/([^"]+)/.exec((await t.send('GET /console/', {})).text)[1]],
  })),
  'GET /console/config.json': sampled(),
};

export const GATEWAY = {
  'GET /v1/connections/callback/{issuer}': sampled(() => ({ ids: ['idp'] })),
  'POST /v1/mcp-tokens': posted(() => ({ task: TASK, validFor: '10m' })),
  'POST /mcp': sampled(async (t) => ({
    token: (await t.make('POST /v1/mcp-tokens', { body: { task: TASK } })).token,
    headers: { accept: 'application/json, text/event-stream' },
    body: {
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name: 'orders.get', arguments: { order: 'o-1' } },
    },
  })),
};
