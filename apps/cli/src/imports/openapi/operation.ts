import { headerKey, InvalidInput, isJsonObject, Resource, type Json, type JsonObject } from '#contracts';
import {
  categorized,
  descriptionFrom,
  distinct,
  nameFrom,
  type Candidate,
  type ConnectorDraft,
} from '../draft.js';
import { objectIn, textIn, type Description } from './description.js';
import { bodyOf, parametersOf, type Input } from './inputs.js';
import { Schemas } from './schemas.js';

export interface Operation {
  method: string;
  path: string;
  item: JsonObject;
  operation: JsonObject;
}

interface Argument extends Input {
  argument: string;
}

const PLACEHOLDER = /\{([^{}]+)\}/g;
const IDEMPOTENCY_HEADER = /^(x-)?idempotency-key$/;

const labelOf = ({ place, name }: Input): string => (place === 'whole' ? 'the body' : `${name} (${place})`);

/** Names the arguments. A tool cannot rename a member of the body, so on a clash the other input is renamed: `id` becomes `path_id`. */
function named(inputs: Input[]): Argument[] {
  const taken = new Set(inputs.filter(({ place }) => place === 'body').map(({ name }) => name));
  return inputs.map((input) => {
    const { place, name } = input;
    const free = taken.has(name) ? `${place}_${name}` : name;
    return { ...input, argument: place === 'body' ? name : distinct(free, taken) };
  });
}

/** The path's own parameters, in its order. Descriptions often declare too few, or too many. */
function withPathParameters(path: string, inputs: Input[]): Input[] {
  const names = new Set(Array.from(path.matchAll(PLACEHOLDER), ([, name = '']) => name));
  const own = Array.from(
    names,
    (name) =>
      inputs.find((input) => input.place === 'path' && input.name === name) ?? {
        name,
        place: 'path',
        schema: { type: 'string' },
        isRequired: true,
      },
  );
  return [...own, ...inputs.filter(({ place }) => place !== 'path')];
}

function schemaOf(schemas: Schemas, args: Argument[]): JsonObject {
  const properties = args.map(({ argument, schema, place, isRequired }): [string, Json] => {
    const rewritten = schemas.rewrite(schema);
    // Only a required parameter keeps its default. Writ sends defaults, which could overwrite a field that the caller left out.
    const preset = isRequired && place !== 'body' ? objectIn(schema).default : undefined;
    return [
      argument,
      preset !== undefined && isJsonObject(rewritten) ? { ...rewritten, default: preset } : rewritten,
    ];
  });
  const required = args.filter(({ isRequired }) => isRequired).map(({ argument }) => argument);
  return {
    type: 'object',
    ...(required.length > 0 && { required }),
    ...(properties.length > 0 && { properties: Object.fromEntries(properties) }),
    ...(schemas.definitions.size > 0 && { $defs: Object.fromEntries(schemas.definitions) }),
  };
}

function requestOf({ method, path }: Operation, args: Argument[], contentType: string | undefined) {
  const at = (place: string): Argument[] => args.filter((each) => each.place === place);
  const mapped = (list: Argument[]) =>
    list.length > 0 ? Object.fromEntries(list.map(({ name, argument }) => [name, argument])) : undefined;
  const isQueryImplied = method === 'GET' || method === 'DELETE';
  return {
    method,
    path: path.replace(/\{([^{}]+)\}|[^\p{ASCII}]+| /gu, (text, name?: string) =>
      name === undefined ? encodeURI(text.toWellFormed()) : `{${mapped(at('path'))?.[name] ?? name}}`,
    ),
    query: mapped(at('query').filter(({ name, argument }) => !isQueryImplied || name !== argument)),
    headers: mapped(at('header')),
    body: at('whole')[0]?.argument,
    contentType,
  };
}

/** The path as far as its last argument, so that a permission can name one object. */
function resourcesOf(type: string, path: string): string[] | undefined {
  const resource = `${type}:${path.slice(1, path.lastIndexOf('}') + 1)}`;
  return Resource.safeParse(resource).success ? [resource] : undefined;
}

/** @throws InvalidInput with the reason why the operation cannot be a tool */
export function toolOf(
  description: Description,
  subject: Operation,
  prefix: string,
  { id, auth }: ConnectorDraft,
): Omit<Candidate, 'source'> {
  const { method, path, item, operation } = subject;
  const body = bodyOf(description, operation, method);
  const parameters = parametersOf(
    description,
    [item, operation],
    auth?.kind === 'header' ? [auth.header] : [],
  );
  const key = parameters.find(
    ({ place, name }) => place === 'header' && IDEMPOTENCY_HEADER.test(headerKey(name)),
  );
  const inputs = [...withPathParameters(path, parameters), ...body.inputs].filter((input) => input !== key);

  const notes = operation.deprecated === true ? ['It is deprecated.'] : [];
  for (const { obstacle, ...input } of inputs) {
    if (obstacle === undefined) continue;
    if (input.isRequired) throw new InvalidInput(`it needs ${labelOf(input)}, but ${obstacle}`);
    notes.push(`Left out ${labelOf(input)}: ${obstacle}.`);
  }
  const args = named(inputs.filter(({ obstacle }) => obstacle === undefined));
  const schemas = new Schemas(description);
  const schema = schemaOf(schemas, args);
  if (schemas.dropped.size > 0) notes.push(`Not checked: ${[...schemas.dropped].join(', ')}.`);
  if (key) notes.push('Check that the API honours the idempotency key for an hour, or set validFor.');

  const own = textIn(operation.operationId);
  const claimed = method === 'GET' ? 'read' : method === 'DELETE' ? 'delete' : 'write';
  const literal = path.replace(PLACEHOLDER, '');
  const category = categorized(
    claimed,
    claimed === 'read' ? [own, literal].filter(Boolean) : [own, literal, textIn(operation.summary)],
  );
  const request = requestOf(subject, args, body.contentType);
  const name = nameFrom(own) || nameFrom(`${method.toLowerCase()} ${path}`);
  return {
    value: {
      name: nameFrom(`${prefix}.${name}`),
      description: descriptionFrom(operation.summary) ?? descriptionFrom(operation.description),
      connector: id,
      ...category.value,
      resources: resourcesOf(prefix, request.path),
      arguments: schema,
      request,
      idempotency: key && { header: key.name },
    },
    notes: [...category.notes, ...notes],
  };
}
