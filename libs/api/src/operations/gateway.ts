import { z } from 'zod';
import * as c from '#contracts';
import { create, json, read, type Operations } from '../operation.js';

const Health = z.object({ status: z.string() });

export const GATEWAY: Operations = {
  'GET /healthz': read('anyone', 'Whether the gateway runs', Health),
  'GET /readyz': read('anyone', 'Whether each service has a ready replica', Health),
  'GET /metrics': {
    who: 'anyone',
    summary:
      "The gateway's Prometheus metrics, in a local stack. In production they have a port of their own",
    answers: { 200: { 'text/plain': null } },
  },
  'GET /openapi.json': read('anyone', 'This document', c.JsonObject),
  'GET /asyncapi.json': read('anyone', 'The topics and their events', c.JsonObject),
  'GET /.well-known/jwks.json': read('anyone', "The services' public keys", c.Jwks),
  'GET /.well-known/oauth-protected-resource/mcp': read(
    'anyone',
    "The MCP server's metadata (RFC 9728)",
    c.JsonObject,
  ),
  'POST /v1/mcp-tokens': create(
    'person',
    'Get a token for the MCP server. A grant or a refresh token needs no access token',
    c.McpTokenRequest,
    c.McpToken,
  ),
  'POST /mcp': {
    who: 'mcp',
    summary: 'The MCP server, over Streamable HTTP',
    body: json(c.JsonObject),
    answers: { 200: { ...json(c.JsonObject), 'text/event-stream': null }, 202: {} },
  },
};
