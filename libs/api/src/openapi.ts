import { STATUS_CODES } from 'node:http';
import { PROBLEM_TYPE, ProblemBody, SIGNATURE_HEADER } from '#contracts';
import type { Content, Operation, Who } from './operation.js';
import { APPROVALS } from './operations/approvals.js';
import { AUDIT } from './operations/audit.js';
import { CREDENTIALS } from './operations/credentials.js';
import { DIRECTORY } from './operations/directory.js';
import { DISPATCH } from './operations/dispatch.js';
import { GATEWAY } from './operations/gateway.js';
import { GRANTS } from './operations/grants.js';
import { POLICY } from './operations/policy.js';
import { Schemas, type Direction } from './schemas.js';

const BY_TAG = { POLICY, GRANTS, DIRECTORY, APPROVALS, CREDENTIALS, DISPATCH, AUDIT, GATEWAY };

const bearer = (description: string) => ({ type: 'http', scheme: 'bearer', description });

const SECURITY_SCHEMES = {
  person: bearer('An OIDC access token, with the role that is named, if any.'),
  workload: {
    type: 'apiKey',
    in: 'header',
    name: SIGNATURE_HEADER,
    description: "A detached JWS over the event's exact bytes, whose kid is the grant's id.",
  },
  keyholder: {
    type: 'apiKey',
    in: 'header',
    name: SIGNATURE_HEADER,
    description: "A detached JWS over the event's exact bytes, made with the grants service's signing key.",
  },
  scim: bearer('A SCIM token, or an access token with the role provisioner or admin.'),
  mcp: bearer('A token from /v1/mcp-tokens.'),
};

function securityOf(who: Who): object[] {
  if (Array.isArray(who)) return who.map((role) => ({ person: [role] }));
  return who === 'anyone' ? [] : [{ [who]: [] }];
}

/** `GET /v1/users/{id}` is `getUsersById`. */
const idOf = (method: string, path: string): string =>
  method +
  path
    .replace(/^\/v1/, '')
    .replaceAll('{', '/by/')
    .replaceAll(/\W+(\w?)/g, (_, first: string) => first.toUpperCase());

const contentOf = (content: Content, direction: Direction, schemas: Schemas): object =>
  Object.fromEntries(
    Object.entries(content).map(([type, schema]) => [
      type,
      schema ? { schema: schemas.of(schema, direction) } : {},
    ]),
  );

function parametersOf(path: string, { query, headers }: Operation, schemas: Schemas): object[] {
  const inPath = Array.from(path.matchAll(/\{(\w+)\}/g), ([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: { type: 'string' },
  }));
  const others = Object.entries({ query, header: headers }).flatMap(([place, fields]) => {
    const { properties = {}, required = [] } = schemas.fieldsOf(fields?.shape ?? {}, 'request');
    return Object.entries(properties).map(([name, schema]) => ({
      name,
      in: place,
      required: required.includes(name),
      schema,
    }));
  });
  return [...inPath, ...others];
}

function describe(path: string, operation: Operation, schemas: Schemas): object {
  const { summary, who, body, answers } = operation;
  const responses = Object.entries(answers).map(([status, content]): [string, object] => [
    status,
    { description: STATUS_CODES[status], content: contentOf(content, 'answer', schemas) },
  ]);
  return {
    summary,
    security: securityOf(who),
    parameters: parametersOf(path, operation, schemas),
    requestBody: body && { required: true, content: contentOf(body, 'request', schemas) },
    responses: {
      ...Object.fromEntries(responses),
      default: who === 'scim' ? { description: 'A SCIM error' } : { $ref: '#/components/responses/Problem' },
    },
  };
}

/** The HTTP API, without the console's files. */
export function openApiDocument(url: string): object {
  const schemas = new Schemas('draft-2020-12');
  const paths: Record<string, Record<string, object>> = {};
  for (const [tag, operations] of Object.entries(BY_TAG)) {
    for (const [route, operation] of Object.entries(operations)) {
      const [verb = '', path = ''] = route.split(' ');
      const method = verb.toLowerCase();
      (paths[path] ??= {})[method] = {
        operationId: idOf(method, path),
        tags: [tag.toLowerCase()],
        ...describe(path, operation, schemas),
      };
    }
  }
  const problem = contentOf({ [PROBLEM_TYPE]: ProblemBody }, 'answer', schemas);
  return {
    openapi: '3.1.0',
    info: {
      title: 'Writ',
      version: '1',
      description:
        'Unknown fields in a request are refused. Ignore fields and codes in an answer that you do not know.',
    },
    servers: [{ url }],
    paths,
    components: {
      securitySchemes: SECURITY_SCHEMES,
      responses: { Problem: { description: 'An RFC 9457 problem with a stable code', content: problem } },
      schemas: schemas.named,
    },
  };
}
