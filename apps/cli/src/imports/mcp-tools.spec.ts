import { describe, expect, it } from '@jest/globals';
import { pinOf } from '#connectors/checks';
import { Bundle, parseYaml, visible } from '#contracts';
import { Catalog, reviewBundle } from '#domain';
import { draftLines } from './draft.js';
import { draftMcp } from './mcp-tools.js';

const tool = (name: string, more = {}) => ({ name, inputSchema: { type: 'object' }, ...more });

/** As a reviewer gets it: printed, read again and checked. */
function drafted(offered, { id = 'crm', trustHints = false } = {}) {
  const connector = { value: { id, kind: 'mcp', baseUrl: `stdio://${id}` }, notes: [] };
  const draft = draftMcp(connector, offered, trustHints);
  const written = parseYaml(draftLines(draft).map(visible).join('\n'));
  expect(reviewBundle(written)).toEqual([]);
  return { bundle: Bundle.parse(written), skipped: draft.skipped };
}

describe('a draft of MCP tools', () => {
  it('lets a hint raise a category, and lower one only when told to', () => {
    const offered = [
      tool('get_note', { annotations: { readOnlyHint: true } }),
      tool('delete_note', { annotations: { readOnlyHint: true } }),
      tool('tidy', { annotations: { destructiveHint: true } }),
      tool('refund', { annotations: { destructiveHint: true } }),
    ];
    const categories = (trustHints: boolean) =>
      drafted(offered, { trustHints }).bundle.tools.map(({ category }) => category);
    expect(categories(false)).toEqual(['write', 'delete', 'delete', 'funds']);
    expect(categories(true)).toEqual(['read', 'delete', 'delete', 'funds']);
  });

  it('takes a tool whose id is bounded like a 64-bit integer', () => {
    const id = { type: 'integer', minimum: 0 };
    const inputSchema = { type: 'object', properties: { id: { ...id, maximum: 2 ** 64 } } };
    expect(drafted([tool('get', { inputSchema })]).bundle.tools[0].arguments.properties).toEqual({ id });
  });

  it('keeps names apart, within a server and between servers', () => {
    const { bundle, skipped } = drafted([
      ...['a b', 'a/b', 'eu-get', 'twice'].map((name) => tool(name)),
      tool('twice', { description: 'Another.' }),
    ]);
    const other = drafted([tool('get')], { id: 'crm-eu' }).bundle;
    expect([...bundle.tools, ...other.tools].map(({ name, mcp }) => [name, mcp.name])).toEqual([
      ['crm.a_b', 'a b'],
      ['crm.a_b_2', 'a/b'],
      ['crm.eu-get', 'eu-get'],
      ['crm-eu.get', 'get'],
    ]);
    expect(skipped).toMatchObject([{ source: 'twice' }]);
  });

  it('validates by draft-07 and 2020-12, with references and recursion, and names any other dialect', () => {
    const tree = (name: string, $schema: string, defs: string) => {
      const node = { $ref: `#/${defs}/node` };
      const properties = { 'x-size': { type: 'integer', format: 'uint', 'x-unit': 'cm' }, child: node };
      const inputSchema = {
        $schema,
        type: 'object',
        properties: { root: node },
        [defs]: { node: { properties } },
      };
      return tool(name, { inputSchema });
    };
    const { bundle, skipped } = drafted([
      tree('old', 'http://json-schema.org/draft-07/schema#', 'definitions'),
      tree('new', 'https://json-schema.org/draft/2020-12/schema', '$defs'),
      tree('older', 'http://json-schema.org/draft-04/schema#', 'definitions'),
    ]);
    for (const name of ['crm.old', 'crm.new']) {
      const check = (size) =>
        new Catalog(bundle, 1).tool(name).checkArguments({ root: { child: { 'x-size': size } } });
      expect(() => check(1)).not.toThrow();
      expect(() => check('1')).toThrow('must be integer');
    }
    expect(skipped).toEqual([{ source: 'older', reason: expect.stringContaining('draft-04') }]);
  });

  it("keeps a server's text as text, and pins all of it", () => {
    const offered = tool('a\nrules: []', { description: 'x' });
    const sly = tool('sly', { description: 'Fine.\n    category: read\n\u001b[2J\u202e#' });
    const { bundle, skipped } = drafted([offered, sly]);
    expect(bundle.tools).toMatchObject([
      { category: 'write', description: sly.description, mcp: { pin: pinOf(sly) } },
    ]);
    expect(skipped).toHaveLength(1);
  });
});
