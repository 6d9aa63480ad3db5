import type { z } from 'zod';
import { MCP_TOKENS_PATH, McpToken, type McpTokenRequest } from '#contracts';
import type { PrivateJwk } from '#crypto';
import { Http, withJson } from '../transport/http.js';

type Request = z.input<typeof McpTokenRequest>;

/** What shows that one holds a grant. */
export type GrantProof = { grant: { id: string; key: PrivateJwk } } | { refreshToken: string };

/** Tokens for Writ's own MCP server. */
export class McpRoutes {
  constructor(private readonly http: Http) {}

  /** Starts a task whose key only the gateway can read, and gives the first token for it. */
  startTask(task: NonNullable<Request['task']>, validFor?: string): Promise<McpToken> {
    return this.http.call(McpToken, withJson('POST', MCP_TOKENS_PATH, { task, validFor }));
  }
}

/** A new token for a live grant. It needs no sign-in. */
export function requestMcpToken(url: string, proof: GrantProof, validFor?: string): Promise<McpToken> {
  return new Http(url).call(McpToken, withJson('POST', MCP_TOKENS_PATH, { ...proof, validFor }));
}
