import { ROUTES, type BodyOf, type RouteKey } from '#api';
import type { Http } from './http.js';
import type { Listing } from './listing.js';
import type { Answer, Inputs, ItemOf, JsonRoute, ListRoute, Query } from './route-types.js';

type Ids<Path> = Path extends `${string}{${string}}${infer Rest}` ? [id: string, ...Ids<Rest>] : [];
type Body<K extends RouteKey> = undefined extends BodyOf<K> ? [] : [body: BodyOf<K, 'input'>];

/** Takes the route's path parameters in order, and then its body if it has one. */
export type Method<K extends JsonRoute> = (...values: [...Ids<K>, ...Body<K>]) => Promise<Answer<K>>;

/** Takes the route's path parameters in order, and then its query. */
export type ListMethod<K extends ListRoute> = (
  ...values: [...Ids<K>, query?: Query<K>]
) => Listing<ItemOf<K>>;

function inputsOf<K extends RouteKey>(key: K, last: 'body' | 'query', values: unknown[]): Inputs<K> {
  const names = [...ROUTES[key].paramNames, last];
  return [Object.fromEntries(names.map((name, index) => [name, values[index]]))] as Inputs<K>;
}

export function method<K extends JsonRoute>(http: Http, key: K): Method<K> {
  return (...values) => http.call(key, ...inputsOf(key, 'body', values));
}

export function listMethod<K extends ListRoute>(http: Http, key: K): ListMethod<K> {
  return (...values) => http.list(key, ...inputsOf(key, 'query', values));
}
