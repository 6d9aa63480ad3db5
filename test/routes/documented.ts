import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { inlined } from '../docs/breaking-changes.js';
import { contentOf } from './request.js';

/** The operations of the document that the gateway serves, by their names in the route table. */
export async function documentedOperations(url: string) {
  const { paths } = inlined(await (await fetch(`${url}/openapi.json`)).json());
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => [`${method.toUpperCase()} ${path}`, operation]),
  );
  return new Map(operations);
}

const ajv = addFormats(
  new Ajv({ strict: false, validateSchema: false, logger: false, code: { optimize: false } }),
);
const compiled = new Map();

function faultsOf(schema, value) {
  const key = JSON.stringify(schema);
  const validate = compiled.get(key) ?? compiled.set(key, ajv.compile(schema)).get(key);
  return validate(value) ? [] : [ajv.errorsText(validate.errors)];
}

/** How a call that succeeded, and its answer, differ from what the document says. */
export function departures(
  { parameters, requestBody, responses },
  { sample, filters },
  { status, type, text },
) {
  const [{ schema: taken } = {}] = Object.values(requestBody?.content ?? {});
  const sent = contentOf(sample);
  const { content } = responses[status] ?? responses.default;
  const given = content?.[type?.split(';')[0]];
  return [
    ...filters
      .filter((filter) => !parameters.some(({ name }) => name === filter))
      .map((name) => `no ${name}`),
    ...(taken ? faultsOf(taken, JSON.parse(JSON.stringify(sent))) : []),
    ...(given || (text === '' && responses[status]) ? [] : [`no ${status} ${type}`]),
    ...(given?.schema ? faultsOf(given.schema, JSON.parse(text)) : []),
  ];
}
