import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { ROUTES, routerPathOf, usualStatusOf, type AnswerOf, type GATEWAY } from '#api';
import { LIMITS } from '#contracts';

type Key = keyof typeof GATEWAY;

export type Request = FastifyRequest<{ Body: Buffer | undefined }>;

/** The reply itself, once the handler has sent something that no schema describes. */
type Output<K extends Key> = AnswerOf<K> | FastifyReply;

/** A handler for each route that the gateway answers itself. Leaving one out does not compile. */
export type Handlers = {
  [K in Key]: (request: Request, reply: FastifyReply) => Output<K> | PromiseLike<Output<K>>;
};

export function addHandlers(app: FastifyInstance, handlers: Handlers): void {
  for (const [key, handler] of Object.entries(handlers)) {
    const route = ROUTES[key as Key];
    app.route<{ Body: Buffer | undefined }>({
      // MCP prescribes the answer to every other method.
      method: route.who === 'mcp' ? app.supportedMethods : route.method,
      url: routerPathOf(route),
      bodyLimit: route.maxBodyBytes ?? LIMITS.requestBytes,
      handler: (request, reply) => handler(request, reply.code(usualStatusOf(route))),
    });
  }
}
