import { Controller } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Handlers } from '#service';
import { throwAsProblem } from '../refusal.js';
import { ConnectionsService } from './connections.service.js';
import { FlowsService } from './flows.service.js';

const CALLBACK_PAGE = `Nothing is connected yet.

If you began this yourself, copy this page's address and paste it where you began.

If someone sent you the link, close this page and give its address to nobody:
with it, their agents could act in your account.
`;

/** The page's address holds an authorization code, so the page loads nothing, and is neither framed nor cached. */
function callbackPage(reply: FastifyReply): string {
  void reply.headers({
    'content-type': 'text/plain; charset=utf-8',
    'x-content-type-options': 'nosniff',
    'content-security-policy': "default-src 'none'; frame-ancestors 'none'",
    'referrer-policy': 'no-referrer',
    'cache-control': 'no-store',
  });
  return CALLBACK_PAGE;
}

@Controller()
export class ConnectionsController {
  constructor(
    private readonly connections: ConnectionsService,
    private readonly flows: FlowsService,
  ) {}

  readonly routes: Handlers = {
    'POST /v1/connections': ({ caller, body }) =>
      this.flows.start(caller, body.connector).catch(throwAsProblem),
    'GET /v1/connections/callback': ({ reply }) => callbackPage(reply),
    'GET /v1/connections/callback/{issuer}': ({ reply }) => callbackPage(reply),
    'POST /v1/connections/finish': ({ caller, body }) =>
      this.flows.finish(caller, new URL(body.callbackUrl)).catch(throwAsProblem),
    'GET /v1/connections': ({ caller, query }) => this.connections.list(caller, query),
    'GET /v1/connections/{id}': ({ caller, params }) => this.connections.get(caller, params.id),
    'DELETE /v1/connections/{id}': ({ caller, params, query }) =>
      this.connections.disconnect(caller, params.id, query.reason),
  };
}
