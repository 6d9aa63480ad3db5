import { readFileSync, writeFileSync } from 'node:fs';
import asyncApi from '@asyncapi/specs';
import { Validator } from '@seriousme/openapi-schema-validator';
import Ajv from 'ajv';
import { Topics } from '#contracts';
import { asyncApiDocument } from '../../apps/gateway/src/documents/asyncapi.js';
import { openApiDocument } from '../../apps/gateway/src/documents/openapi.js';
import { breakingChanges } from './breaking-changes.js';

const plain = (value) => JSON.parse(JSON.stringify(value));
const DOCUMENTS = plain({
  openapi: openApiDocument('http://127.0.0.1:7480'),
  asyncapi: asyncApiDocument(new Topics()),
});

test('the documents are valid OpenAPI 3.1 and AsyncAPI 3', async () => {
  expect(await new Validator().validate(plain(DOCUMENTS.openapi))).toEqual({ valid: true });
  const ids = Object.values(DOCUMENTS.openapi.paths).flatMap((methods) =>
    Object.values(methods).map(({ operationId }) => operationId),
  );
  expect(new Set(ids).size).toBe(ids.length);

  const ajv = new Ajv({ strict: false, validateFormats: false, meta: false, validateSchema: false });
  const validate = ajv.compile(asyncApi.schemas['3.0.0']);
  validate(DOCUMENTS.asyncapi);
  expect(validate.errors).toBeNull();
});

test.each(Object.keys(DOCUMENTS))(
  '%s.json breaks nothing that docs/api has promised, and is recorded there',
  (name) => {
    const file = `docs/api/${name}.json`;
    const recorded = () => JSON.parse(readFileSync(file, 'utf8'));
    if (process.env.WRIT_RECORD_API !== 'breaking')
      expect(breakingChanges(recorded(), DOCUMENTS[name])).toEqual([]);
    if (process.env.WRIT_RECORD_API) writeFileSync(file, `${JSON.stringify(DOCUMENTS[name], null, 1)}\n`);
    // If only this fails, run: npm run record-api
    expect(DOCUMENTS[name]).toEqual(recorded());
  },
);

function breaksOf(name, change) {
  const changed = plain(DOCUMENTS[name]);
  change(changed.components.schemas, changed);
  return breakingChanges(DOCUMENTS[name], changed).join('\n');
}

test.each([
  ['openapi', 'GET /v1/me 200: is gone', (_, { paths }) => delete paths['/v1/me']],
  [
    'openapi',
    'for {"person":["admin"]}: is gone',
    (_, { paths }) => (paths['/v1/users'].get.security = [{ person: ['x'] }]),
  ],
  [
    'openapi',
    'parameters.limit: is now required',
    (_, { paths }) => (paths['/v1/users'].get.parameters[0].required = true),
  ],
  ['openapi', '.maxDepth: is now required', ({ TaskRequest }) => TaskRequest.required.push('maxDepth')],
  [
    'openapi',
    '.purpose: maxLength has changed',
    ({ TaskRequest }) => TaskRequest.properties.purpose.maxLength--,
  ],
  [
    'openapi',
    '.kind: enum has changed',
    ({ RevocationRequest }) => RevocationRequest.properties.kind.enum.pop(),
  ],
  ['openapi', '.rules: is gone', ({ BundleInput }) => delete BundleInput.properties.rules],
  ['openapi', '.user: is no longer required', ({ Me }) => (Me.required = ['tenant', 'roles'])],
  [
    'openapi',
    '.user: has a new type',
    ({ Me }) => (Me.properties.user = { anyOf: [Me.properties.user, { type: 'null' }] }),
  ],
  ['asyncapi', '.data.verdict: is gone', ({ DecisionEvent }) => delete DecisionEvent.properties.verdict],
  [
    'asyncapi',
    '.data.sequence: type has changed',
    ({ OutcomeEvent }) => (OutcomeEvent.properties.sequence.type = 'string'),
  ],
  [
    'asyncapi',
    'writ.intents writ.intent.v1: is gone',
    (_, { channels }) => (channels.intents.address = 'writ.calls'),
  ],
])('a break in %s is noticed: %s', (name, message, change) => {
  expect(breaksOf(name, change)).toContain(message);
});

test('a new field, code or looser limit is no break', () => {
  const grow = ({ TaskRequest, Reply, Me }) => {
    TaskRequest.properties.colour = Me.properties.colour = { type: 'string' };
    TaskRequest.properties.purpose.maxLength++;
    Me.required.push('colour');
    Reply.properties.status.enum.push('postponed');
  };
  expect(breaksOf('openapi', grow)).toBe('');
});
