import { bundleFor } from './workload.js';

const METHODS = ['GET', 'POST', 'GET', 'PATCH', 'PUT', 'DELETE'];
const CATEGORIES = { GET: 'read', DELETE: 'delete' };

const about = (name) =>
  `The ${name} of the item. It is not case sensitive, and only those with push access to the repository can set it.`;

const FIELDS = [
  () => ({ type: 'string', maxLength: 255 }),
  (n) => ({ type: 'integer', minimum: 1, maximum: 100 + n, default: 30 }),
  () => ({ type: 'string', enum: ['open', 'closed', 'all'] }),
  () => ({
    type: 'array',
    items: { anyOf: [{ type: 'string' }, { type: 'object', properties: { id: { type: 'integer' } } }] },
  }),
  () => ({ type: 'string', format: 'date-time' }),
  () => ({
    type: 'object',
    required: ['sha'],
    properties: { sha: { type: 'string', pattern: '^[0-9a-f]{40}$' }, force: { type: 'boolean' } },
  }),
];

/** Shaped like what the importer makes of a large API: about 2 KB, with a schema of its own and 4 to 12 arguments. */
function toolNumber(n) {
  const method = METHODS[n % METHODS.length];
  const fields = Array.from({ length: 2 + (n % 9) }, (_, index) => [
    `field_${n}_${index}`,
    FIELDS[(n + index) % (method === 'GET' || method === 'DELETE' ? 3 : 6)](n),
  ]);
  const all = [['owner', { type: 'string' }], ['repo', { type: 'string' }], ...fields];
  return {
    name: `repos.operation${n}`,
    description: about(`operation ${n}`).repeat(3),
    connector: 'billing',
    category: CATEGORIES[method] ?? 'write',
    scope: `repos:${CATEGORIES[method] ?? 'write'}`,
    resources: ['repo:{owner}/{repo}'],
    arguments: {
      type: 'object',
      required: ['owner', 'repo'],
      properties: Object.fromEntries(
        all.map(([name, schema]) => [name, { ...schema, description: about(name) }]),
      ),
    },
    request: { method, path: `/repos/{owner}/{repo}/items${n}` },
  };
}

/** The benchmark's bundle, filled up to 1,215 tools. */
export function manyTools(baseUrl) {
  const bundle = bundleFor(baseUrl);
  const more = Array.from({ length: 1215 - bundle.tools.length }, (_, n) => toolNumber(n));
  return { ...bundle, tools: [...bundle.tools, ...more] };
}
