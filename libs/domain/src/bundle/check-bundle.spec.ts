import { describe, expect, it } from '@jest/globals';
import { Bundle, describePath, InvalidInput, orInvalid, validate } from '#contracts';
import { bundleFaults, reviewBundle } from '#domain';
import { aBundle, bundleInput, CONNECTOR, REFUND, toolInput } from '../../../../test/support/fixtures.js';
import { faultsIn, faultsInTool } from '../../../../test/support/refusals.js';

function faultsOf(fields: object): string {
  const bundle = orInvalid(() => validate(Bundle, bundleInput({ ...fields })));
  if (bundle instanceof InvalidInput) return bundle.message;
  return [...bundleFaults(bundle)].map(({ path, message }) => `${describePath(path)}: ${message}`).join('; ');
}
const tool = (fields: object) => ({ tools: [toolInput({ ...fields })] });
const connector = (fields: object) => ({ connectors: [{ ...CONNECTOR, ...fields }] });
const rule = (fields: object) => ({ rules: [{ id: 'guard', then: 'require_approval', ...fields }] });
const path = (path: string) => tool({ request: { method: 'GET', path } });

describe('a bundle', () => {
  it('that is sound has no faults', () => {
    const idempotency = { header: 'Idempotency-Key', lookup: '/by-key/{key}', validFor: '1h' };
    expect(
      faultsOf({
        ...{ internalDomains: ['acme.example'], floor: { send: 'always' } },
        ...connector({ networks: ['10.20.0.0/16'], auth: { kind: 'bearer', secret: 'key' }, timeout: '10s' }),
        ...tool({ ...REFUND, idempotency, result: { externalId: '/id' } }),
        ...rule({ tools: ['orders.call'], when: 'money.minor > 1', approval: { role: 'finance', count: 2 } }),
      }),
    ).toBe('');
  });

  it('takes results as untrusted and nonpublic by default', () => {
    expect(aBundle().tools[0].result).toEqual({ trust: 'untrusted', classification: 'nonpublic' });
  });

  it('parses to itself, so that every service computes the same tool version', () => {
    const bundle = aBundle(rule({ approval: {} }));
    expect(Bundle.parse(JSON.parse(JSON.stringify(bundle)))).toEqual(bundle);
  });

  it.each([
    ['rulez', { rulez: [] }],
    ['floor.write', { floor: { write: 'never' } }],
    ['integrations[0].name', { integrations: [{ id: 'a', name: 'A' }] }],
    ['connectors[0].url', connector({ url: 'x' })],
    ['connectors[0].auth.value', connector({ auth: { kind: 'bearer', secret: 'key', value: 'x' } })],
    ['tools[0].danger', tool({ danger: 'low' })],
    ['tools[0].result.trusted', tool({ result: { trusted: true } })],
    ['rules[0].unless', rule({ unless: 'true' })],
    ['rules[0].approval.roles', rule({ approval: { roles: [] } })],
  ])('names the unknown field %s', (field, fields) =>
    expect(faultsOf(fields)).toBe(`unknown field ${field}`),
  );

  it.each([
    ['tools[1]: "orders.call" appears twice', { tools: [toolInput(), toolInput()] }],
    ['there is no connector "bank"', tool({ connector: 'bank' })],
    ['there is no tool "absent"', rule({ tools: ['absent'] })],
    ['there is no integration "b"', { integrations: [{ id: 'a', delegatesTo: ['b'] }] }],
    ['resources: there is no argument "id"', tool({ resources: ['order:{id}'] })],
    ['request: there is no argument "id"', path('/{id}')],
    [
      'money: there is no argument "sum"',
      tool({ ...REFUND, money: { amount: 'sum', currency: 'currency' } }),
    ],
    ['a funds tool needs money', tool({ category: 'funds' })],
    ['tools[0].resources', tool({ resources: ['order:**'] })],
    ['tools[0].resources', tool({ resources: ['order:{order'] })],
    ['tools[0].arguments', tool({ arguments: { type: 'text' } })],
    ['tools[0].request.path', path('/a/%2e%2E/b')],
    ['tools[0].request.path', path('https://other.example/')],
    ['tools[0].idempotency.lookup', tool({ idempotency: { header: 'Key', lookup: '/latest' } })],
    ['tools[0].idempotency.header', tool({ idempotency: { header: 'Host' } })],
    ['connectors[0].baseUrl', connector({ baseUrl: 'https://user:word@shop.example' })],
    ['connectors[0].baseUrl', connector({ baseUrl: 'ftp://shop.example' })],
    ['connectors[0].networks[0]', connector({ networks: ['10.0.0.1'] })],
    ['rules[0].when: not CEL', rule({ when: 'money >' })],
    ['recipients: there is no argument "to"', tool({ recipients: ['to'] })],
    ['rules[0].obligations', rule({ then: 'oblige' })],
    ['rules[0].obligations', rule({ obligations: { maxRows: 1 } })],
    ['connectors[0].auth', connector({ auth: { kind: 'oauth' } })],
    ['baseUrl: must begin with smtp or smtps', connector({ kind: 'smtp' })],
    ['describes its call in mcp', connector({ kind: 'mcp' })],
    [
      'identityHeader: cannot be carried by smtp',
      connector({ kind: 'smtp', baseUrl: 'smtp://mail.example', identityHeader: 'Who' }),
    ],
    [
      'tls.certificate: is required',
      connector({
        auth: {
          kind: 'client_credentials',
          issuer: 'https://id.example',
          clientId: 'writ',
          authentication: 'tls',
        },
      }),
    ],
    ['rules[0].then', rule({ then: 'allow' })],
    ['a count above 1 needs a role', rule({ approval: { count: 2 } })],
    ['rules[0].approval', rule({ then: 'deny', approval: {} })],
  ])('is refused with %s', (fault, fields) => expect(faultsOf(fields)).toContain(fault));
});

describe('a review', () => {
  const undeclared = (name) =>
    `no tool that this applies to has the argument "${name}"; correct the name, or declare it in the tool's arguments`;
  const KINDS =
    'tools[0]: a tool of the http connector shop describes its call in request or credential, and in nothing else';

  it.each([
    ['tools[0].connector: there is no connector "bank"', tool({ connector: 'bank' })],
    [
      'rules[0].tools: there is no tool "absent"',
      rule({ tools: ['orders.call', 'absent'], when: 'args.any' }),
    ],
    [
      'limits[0].tools: there is no tool "absent"',
      { limits: [{ id: 'cap', each: 'user', per: '1h', calls: 1, tools: ['absent'] }] },
    ],
    [
      'integrations[0].delegatesTo: there is no integration "b"',
      { integrations: [{ id: 'a', delegatesTo: ['a', 'b'] }] },
    ],
    ['tools[0].attachments: there is no argument "x"', tool({ attachments: ['x'] })],
    ['tools[0].normalize.paths: there is no argument "x"', tool({ normalize: { paths: ['x'] } })],
    ['tools[0].precondition: there is no argument "x"', tool({ precondition: { argument: 'x' } })],
    [
      'tools[0].resources: must not contain ** or an unmatched brace',
      tool({ resources: ['order:a*b', 'order:**'] }),
    ],
    [
      'tools[0].resources: must keep arguments apart, and hold at most one path each',
      tool({ resources: ['order:1', 'order:{order}-{note}{order}'] }),
    ],
    [`tools[0].risk[0].when: ${undeclared('x')}`, tool({ risk: [{ level: 'high', when: 'args.x' }] })],
    [KINDS, tool({ request: undefined })],
    [KINDS, tool({ credential: {} })],
  ])('finds just this: %s (%#)', (fault, fields) => expect(faultsIn(fields)).toEqual([fault]));

  it.each([
    tool({ resources: ['order:*/{order}-{note}'], normalize: { paths: ['order'] } }),
    tool({ category: 'funds', money: 'unknown' }),
    { limits: [{ id: 'cap', each: 'user', per: '1h', calls: 1 }] },
  ])('finds nothing in %j', (fields) => expect(faultsIn(fields)).toEqual([]));

  it('judges a rule by the tools that it lists', () => {
    const tools = [toolInput(), toolInput({ name: 'refund', ...REFUND })];
    expect(faultsIn({ tools, ...rule({ when: 'args.amount' }) })).toEqual([]);
    expect(faultsIn({ tools, ...rule({ when: 'args.amount', tools: ['orders.call'] }) })).toEqual([
      `rules[0].when: ${undeclared('amount')}`,
    ]);
  });

  it('gives one fault for each part that is no object', () => {
    const parts = ['integrations', 'connectors', 'tools', 'rules', 'limits'];
    const pathsIn = (written) => reviewBundle(written).map(({ path }) => path);
    expect(pathsIn(Object.fromEntries(parts.map((part) => [part, [7]])))).toEqual(
      parts.map((part) => [part, 0]),
    );
    expect(pathsIn('text')).toEqual([[]]);
  });
});

describe('a credential tool', () => {
  const faultsOf = (tool, kind = 'writ') =>
    faultsInTool(toolInput({ request: undefined, category: 'write', credential: {}, ...tool }), {
      ...CONNECTOR,
      auth: { kind },
    });

  it.each([
    [{}, []],
    [{ category: 'read', credential: { access: 'read' } }, []],
    [
      { category: 'read' },
      ['category: cannot be read while the credential can write; set credential: {access: read}'],
    ],
    [{ attachments: ['note'] }, ['attachments: cannot go with credential, which sends nothing']],
  ])('with %j has the faults %j', (tool, faults) => expect(faultsOf(tool)).toEqual(faults));

  it("hands out no downstream's secret", () => {
    expect(faultsOf({}, 'none')).toEqual([
      "credential: hands out only Writ's own tokens, so the connector shop needs auth: {kind: writ}",
    ]);
  });
});
