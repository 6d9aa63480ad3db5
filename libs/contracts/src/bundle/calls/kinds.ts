import { CredentialRequest } from '../../credentials/writ-tokens.js';
import { HttpCall } from './http.js';
import { MailCall } from './mail.js';
import { McpCall } from './mcp.js';
import { QueryCall } from './query.js';

export * from './http.js';
export * from './mail.js';
export * from './mcp.js';
export * from './outcomes.js';
export * from './query.js';

/** The URL schemes of each kind of connector. `stdio://name` is a local MCP server that the operator has set up. */
export const SCHEMES = {
  http: ['http', 'https'],
  mcp: ['http', 'https', 'stdio'],
  smtp: ['smtp', 'smtps'],
  postgres: ['postgres'],
} as const;

/** The fields in which a tool describes its call. It has one, as suits its connector. */
export const CALL_SHAPE = {
  request: HttpCall.optional(),
  mcp: McpCall.optional(),
  mail: MailCall.optional(),
  query: QueryCall.optional(),
  credential: CredentialRequest.optional(),
};
export type CallField = keyof typeof CALL_SHAPE;
