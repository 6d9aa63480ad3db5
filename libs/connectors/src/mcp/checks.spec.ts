import { describe, expect, it } from '@jest/globals';
import { MCP_LIMITS } from '#contracts';
import { digestJson } from '#crypto';
import { localServerOf } from './checks.js';
import { allOffered, pinOf } from './listing.js';
import { toolInput } from '../../../../test/support/fixtures.js';
import { faultsInTool } from '../../../../test/support/refusals.js';

const faultsOf = (connector, tool = {}) =>
  faultsInTool(toolInput({ request: undefined, mcp: { name: 'call', pin: digestJson({}) }, ...tool }), {
    ...{ id: 'shop', kind: 'mcp', baseUrl: 'https://shop.example/mcp' },
    ...connector,
  });

describe('an MCP tool', () => {
  it.each([{ networks: ['10.0.0.0/8'] }, { baseUrl: 'stdio://my-files2' }])(
    'is sound on a connector with %j',
    (connector) => expect(faultsOf(connector)).toEqual([]),
  );

  it.each([
    [{ baseUrl: 'stdio://my.files' }, 'must be stdio://name, of a-z, 0-9 and -'],
    [{ baseUrl: 'stdio://files', networks: ['10.0.0.0/8'] }, 'is a local server, so it cannot have networks'],
    [{ baseUrl: 'stdio://files', tls: {} }, 'is a local server, so it cannot have tls'],
  ])('is refused on a connector with %j', (connector, fault) =>
    expect(faultsOf(connector)).toEqual([`connector: shop ${fault}`]),
  );

  it.each([
    [{ attachments: ['note'] }, 'attachments: do not go with mcp'],
    [{ idempotency: { header: 'Key' } }, 'idempotency: goes only with request'],
    [{ precondition: { argument: 'note' } }, 'precondition: goes only with request'],
  ])('is refused with %j', (tool, fault) => expect(faultsOf({}, tool)).toEqual([fault]));

  it('is pinned by its name, description and input schema, and by nothing else', () => {
    const tool = { name: 'a', description: 'Reads.', inputSchema: { type: 'object' } };
    expect(pinOf({ ...tool, annotations: { readOnlyHint: true } })).toBe(digestJson(tool));
    expect(pinOf({ name: 'a', description: null })).toBe(digestJson({ name: 'a' }));
  });
});

it.each([
  ['stdio://files', 'files'],
  ['STDIO://files/', 'files'],
  ['https://shop.example/stdio://files', undefined],
])('%s stands for the local server %s', (baseUrl, name) => expect(localServerOf({ baseUrl })).toBe(name));

describe("a server's list of tools", () => {
  const listing = (pages, description?) =>
    allOffered(async ({ cursor = '1' }) => ({
      tools: [{ name: cursor, description }],
      nextCursor: Number(cursor) < pages ? String(Number(cursor) + 1) : null,
    }));

  it('is read page by page', async () =>
    expect(await listing(3)).toEqual([{ name: '1' }, { name: '2' }, { name: '3' }]));

  it('is refused beyond 200 pages', async () => {
    expect(await listing(200)).toHaveLength(200);
    await expect(listing(201)).rejects.toThrow('its list of tools is too long');
  });

  it('is refused when its pages together are too large', () =>
    expect(listing(16, 'a'.repeat(MCP_LIMITS.listingBytes / 16))).rejects.toThrow(
      'its list of tools is too long',
    ));

  it('is refused when its cursor is stuck', () =>
    expect(allOffered(async () => ({ tools: [], nextCursor: 'same' }))).rejects.toThrow(
      'the cursor of its list of tools does not advance',
    ));
});
