import type { AnswerContentOf, AnswerOf, BodyOf, ParamsOf, QueryOf, RouteKey, RouteWith } from '#api';
import type { Page, Signed } from '#contracts';

/** The routes whose body is a signed CloudEvent. */
export type SignedRoute = RouteWith<{ event: object }>;

/** Optional where the route has a default, and with numbers as numbers although they travel as text. */
export type Query<K extends RouteKey> = {
  [Name in keyof QueryOf<K, 'input'>]: QueryOf<K>[Name & keyof QueryOf<K>];
};

type QueryPart<K extends RouteKey> =
  QueryOf<K> extends undefined
    ? unknown
    : object extends Query<K>
      ? { query?: Query<K> }
      : { query: Query<K> };

/** A `Buffer` is sent as it is, under the route's first media type unless `headers` name another. */
type BodyPart<K extends RouteKey> = K extends SignedRoute
  ? { signed: Signed }
  : K extends RouteWith<{ body: object }>
    ? { body: BodyOf<K, 'input'> | Buffer }
    : unknown;

export interface CallOptions {
  headers?: Record<string, string>;
  signal?: AbortSignal | undefined;
}

type Input<K extends RouteKey> = ParamsOf<K> & QueryPart<K> & BodyPart<K> & CallOptions;

/** What follows a route's key in a call: its path parameters by name, its `query` and its `body`, if it needs any. */
export type Inputs<K extends RouteKey> = object extends Input<K> ? [input?: Input<K>] : [input: Input<K>];

/** Undefined if the route can answer with no content. */
export type Answer<K extends RouteKey> =
  AnswerOf<K> | (object extends AnswerContentOf<K> ? undefined : never);

/** The routes that answer with JSON or nothing. The others answer with a stream. */
export type JsonRoute = { [K in RouteKey]: [Answer<K>] extends [never] ? never : K }[RouteKey];

export type ListRoute = RouteWith<{ query: { shape: { cursor: object } } }>;

export type ItemOf<K extends ListRoute> = AnswerOf<K> extends Page<infer Item> ? Item : never;
