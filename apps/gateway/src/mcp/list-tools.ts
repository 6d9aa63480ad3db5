import {
  ProtocolError,
  ProtocolErrorCode,
  type ListToolsResult,
  type Tool,
} from '@modelcontextprotocol/server';
import { isJsonObject, Name, OCCURRENCE_ARGUMENT, type Json, type ListedTool } from '#contracts';

const PAGE_SIZE = 100;

const OCCURRENCE = {
  type: 'integer',
  minimum: 1,
  description:
    'Leave this out, also when you retry or wait for approval. Identical calls in a row take effect once. To do the very same thing twice in a row on purpose, pass 2, then 3, and so on.',
};

/** MCP wants an object for each property, where JSON Schema also takes true and false. */
const asObject = (schema: Json): Json => (schema === true ? {} : schema === false ? { not: {} } : schema);

function describe({ name, description, category, version, arguments: schema }: ListedTool): Tool {
  const isRead = category === 'read';
  const declared = Object.entries(isJsonObject(schema.properties) ? schema.properties : {});
  const properties = {
    ...Object.fromEntries(declared.map(([property, its]) => [property, asObject(its)])),
    ...(isRead ? {} : { [OCCURRENCE_ARGUMENT]: OCCURRENCE }),
  };
  return {
    name,
    description,
    inputSchema: { ...schema, type: 'object', properties },
    // A bundle does not say whether a write only adds. Every tool is idempotent here, by its request id.
    annotations: { readOnlyHint: isRead, destructiveHint: !isRead, idempotentHint: true },
    _meta: { 'writ/tool': { category, version } },
  };
}

function nameIn(cursor: string): string {
  const name = Buffer.from(cursor, 'base64url').toString();
  if (Name.safeParse(name).success) return name;
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'cursor: is not one that this server gave');
}

/** The cursor is the last name given, so a bundle that changes between pages repeats no tool and skips none. */
export function listTools(tools: ListedTool[], cursor: string | undefined): ListToolsResult {
  const after = cursor === undefined ? '' : nameIn(cursor);
  const rest = tools.filter(({ name }) => name > after).sort((a, b) => (a.name < b.name ? -1 : 1));
  const last = rest.length > PAGE_SIZE ? rest[PAGE_SIZE - 1] : undefined;
  return {
    tools: rest.slice(0, PAGE_SIZE).map(describe),
    ...(last && { nextCursor: Buffer.from(last.name).toString('base64url') }),
  };
}
