import {
  All,
  applyDecorators,
  Header,
  HttpCode,
  RequestMapping,
  RequestMethod,
  SetMetadata,
  type StreamableFile,
} from '@nestjs/common';
import { PATH_METADATA } from '@nestjs/common/constants.js';
import { MetadataScanner, type ModulesContainer } from '@nestjs/core';
import { RouteConfig } from '@nestjs/platform-fastify';
import {
  bodyLimitOf,
  mediaOf,
  PROBES,
  ROUTE_LIST,
  routerPathOf,
  usualStatusOf,
  type AnswerContentOf,
  type AnswerOf,
  type ListedRoute,
  type RouteKey,
  type Who,
} from '#api';
import type { JsonObject, Service } from '#contracts';
import { ACCESS } from './access.guard.js';
import { ValidInput, type Input } from './input.js';

/** What a handler returns for an answer that has no schema: nothing, or else text or bytes. */
type Unparsed<Content> = Content extends unknown
  ? keyof Content extends never
    ? // eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- what a service's method returns
      void
    : Content extends Record<string, object | null>
      ? null extends Content[keyof Content]
        ? string | Buffer | StreamableFile
        : never
      : never
  : never;

/** Where a contract takes any JSON object, an interface will do, though it lacks `JsonObject`'s index signature. */
type Loosened<Value> = Value extends JsonObject ? (string extends keyof Value ? object : Value) : Value;
type Sendable<Answer> = Loosened<Answer> | { [Field in keyof Answer]: Loosened<Answer[Field]> };

type Output<K extends RouteKey> = Sendable<AnswerOf<K>> | Unparsed<AnswerContentOf<K>>;

/** The type of a controller's property `routes`. The route's declaration in `#api` types each handler. */
export type Handlers = { [K in RouteKey]?: (input: Input<K>) => Output<K> | Promise<Output<K>> };

/** For a method that answers every path below `path` that no route has, in a protocol's own format. */
export const Fallback = (path: string, who: Who): MethodDecorator =>
  applyDecorators(All(`${path}/*`), SetMetadata(ACCESS, { who }));

function decoratorsOf(route: ListedRoute): MethodDecorator[] {
  const status = usualStatusOf(route);
  const [type, schema] = Object.entries(mediaOf(route.answers[status] ?? {}))[0] ?? [];
  return [
    RequestMapping({ method: RequestMethod[route.method], path: routerPathOf(route) }),
    SetMetadata(ACCESS, route),
    RouteConfig({ bodyLimit: bodyLimitOf(route) }),
    HttpCode(status),
    ...(schema && type?.endsWith('+json') ? [Header('content-type', `${type}; charset=utf-8`)] : []),
  ];
}

/** Nest finds routes only on decorated methods, so the handler becomes one. */
function addMethod(prototype: object, route: ListedRoute, handler: (input: never) => unknown): void {
  // Metadata is kept on the function, so two routes must never share one.
  const method = { value: (input: never) => handler(input) };
  Object.defineProperty(prototype, route.key, method);
  ValidInput(route)(prototype, route.key, 0);
  for (const decorate of decoratorsOf(route)) decorate(prototype, route.key, method);
}

function undeclaredMethodsOf(prototype: Record<string, object>): string[] {
  return new MetadataScanner().getAllMethodNames(prototype).filter((name) => {
    const keys: unknown[] = Reflect.getMetadataKeys(prototype[name] ?? {});
    return keys.includes(PATH_METADATA) && !keys.includes(ACCESS);
  });
}

/**
 * Gives Nest the handlers of all controllers. Call it before the application is initialized.
 * @throws unless the service has exactly one handler for each route that `#api` gives it, and no others
 */
export function bindRoutes(service: Service, modules: ModulesContainer): void {
  const unbound = new Map<string, ListedRoute>(
    ROUTE_LIST.filter((route) => route.service === service || route.key in PROBES).map((route) => [
      route.key,
      route,
    ]),
  );
  const faults: string[] = [];
  for (const { instance } of [...modules.values()].flatMap(({ controllers }) => [...controllers.values()])) {
    const { routes = {}, constructor }: { routes?: Handlers } & object = instance;
    const prototype = constructor.prototype as Record<string, object>;
    for (const [key, handler] of Object.entries(routes)) {
      const route = unbound.get(key);
      if (route) addMethod(prototype, route, handler);
      else faults.push(`${key} has a second handler, or is another service's`);
      unbound.delete(key);
    }
    for (const name of undeclaredMethodsOf(prototype))
      faults.push(`${constructor.name}.${name} is not a declared route`);
  }
  faults.push(...[...unbound.keys()].map((key) => `${key} has no handler`));
  if (faults.length > 0) throw new Error(`the controllers do not match libs/api: ${faults.join('; ')}`);
}
