import { ROUTES } from '#api';
import { decodeText, InvalidInput, MCP_PATH, parseJson, Problem, validate } from '#contracts';
import { bearerOf } from '#ingress';
import type { Config } from '../config.js';
import { whenCallerLeaves } from '../forward.js';
import type { Handlers, Request } from '../handlers.js';
import type { Upstream } from '../upstream.js';
import { exchange } from './exchange.js';
import { Holder } from './holder.js';
import { issueToken } from './issue-token.js';
import { Services } from './services.js';
import { Tokens, type HeldGrant } from './tokens.js';

const METADATA = ROUTES['GET /.well-known/oauth-protected-resource/mcp'];
const TOKENS = ROUTES['POST /v1/mcp-tokens'];

const NOT_A_POST = {
  jsonrpc: '2.0',
  error: { code: -32000, message: 'This server keeps no session and no stream. Send each message by POST.' },
};

/** Writ as an MCP server: its metadata, its tokens and its one endpoint. */
export function mcpHandlers(config: Config, upstreams: Upstream[]) {
  const publicUrl = config.WRIT_PUBLIC_URL;
  const services = new Services(upstreams);
  const tokens = new Tokens(config.WRIT_GATEWAY_KEY_FILE, publicUrl + MCP_PATH);
  const origins = [publicUrl, ...(config.WRIT_MCP_ORIGINS ?? [])].map((url) => new URL(url).origin);

  async function admit(request: Request): Promise<HeldGrant> {
    const { origin } = request.headers;
    if (origin !== undefined && !origins.includes(origin)) {
      throw new Problem('forbidden', 'Pages of this origin may not use the MCP server.');
    }
    const token = bearerOf(request);
    const grant = token && (await tokens.open('access', token, Date.now()));
    if (grant) return grant;
    const fault = token ? `The token has expired, or is not for ${tokens.resource}.` : 'There is no token.';
    throw new Problem('unauthenticated', `${fault} Get one from ${TOKENS.path}, or with: writ mcp config`, {
      'www-authenticate': `Bearer ${token ? 'error="invalid_token", ' : ''}resource_metadata="${publicUrl}${METADATA.path}"`,
    });
  }

  return {
    // It names no authorization server, because a client would go there for a token that is refused here.
    'GET /.well-known/oauth-protected-resource/mcp': () => ({
      resource: tokens.resource,
      resource_name: 'Writ',
      bearer_methods_supported: ['header'],
      writ_token_endpoint: publicUrl + TOKENS.path,
      writ_identity_provider: config.WRIT_OIDC_ISSUER,
    }),

    'POST /v1/mcp-tokens': async ({ body, headers }, reply) => {
      if (!body?.length) throw new InvalidInput('the body is empty');
      const request = validate(TOKENS.body, parseJson(decodeText(body)));
      const issued = await issueToken(request, headers.authorization, { services, tokens });
      void reply.header('cache-control', 'no-store');
      return issued;
    },

    'POST /mcp': async (request, reply) => {
      const left = whenCallerLeaves(reply);
      const grant = await admit(request);
      if (request.method !== 'POST') return reply.code(405).header('allow', 'POST').send(NOT_A_POST);
      return exchange(request, reply, { publicUrl, holder: new Holder(services, grant, left) });
    },
  } satisfies Partial<Handlers>;
}
