import { expect, it } from '@jest/globals';
import { CALL_SHAPE, Connector, CONNECTOR_KINDS } from '#contracts';

it('gives each field of a tool to one kind of connector', () => {
  const fields = Object.values(CONNECTOR_KINDS).flatMap((kind) => Object.keys(kind.fields));
  expect(fields).toEqual(Object.keys(CALL_SHAPE));
});

const BEARER = { auth: { kind: 'bearer', secret: 'key' } };
const PLAINTEXT = { plaintext: true, networks: ['10.0.0.0/8'] };
const IDENTITY = { identityHeader: 'X-Caller' };

it.each([
  ['http', 'https', { ...BEARER, ...IDENTITY }, []],
  ['http', 'http', PLAINTEXT, ['plaintext']],
  ['mcp', 'https', { ...BEARER, ...IDENTITY }, []],
  ['mcp', 'stdio', { auth: { kind: 'basic', secret: 'key' }, ...IDENTITY }, ['identityHeader', 'auth']],
  ['smtp', 'smtp', { ...PLAINTEXT, ...BEARER }, ['auth']],
  ['smtp', 'smtps', PLAINTEXT, ['plaintext']],
  ['postgres', 'postgres', { ...PLAINTEXT, ...IDENTITY }, ['identityHeader']],
  // The rules of a scheme that is not the kind's would only mislead.
  ['http', 'smtp', { ...BEARER, ...IDENTITY }, ['baseUrl']],
  ['http', 'constructor', {}, ['baseUrl']],
])('holds a connector of the kind %s to the rules of %s://, with %j', (kind, scheme, settings, faulty) => {
  const { error } = Connector.safeParse({ id: 'shop', kind, baseUrl: `${scheme}://shop`, ...settings });
  expect(error?.issues.map(({ path }) => path.join('.')) ?? []).toEqual(faulty);
});
