import { z } from 'zod';
import { LIMITS, pageOf, PageQuery, type Role } from '#contracts';

/** Who may call a route. */
export type Who =
  /** A signed-in person with any one of these roles. */
  | readonly [Role, ...Role[]]
  /** Any signed-in person. The handler decides what that person may see. */
  | 'person'
  /** The holder of a grant's key. The handler checks the signature. */
  | 'workload'
  /** The holder of the grants service's signing key. The handler checks the signature. */
  | 'keyholder'
  /** The holder of a SCIM token, or a person with the role `provisioner` or `admin`. */
  | 'scim'
  /** The holder of a token for the gateway's MCP server. */
  | 'mcp'
  | 'anyone';

/** Schemas by media type. Null stands for bytes or text that no schema describes, and `{}` for no content. */
type Media = Record<string, z.ZodType | null>;

/** A schema alone means `application/json`. */
export type Content = z.ZodType | Media;

export interface Route {
  summary: string;
  who: Who;
  /** A person agrees here to something that an agent wants, so the token must be from an approver's client. */
  saysYes?: true;
  /** The route takes authority away, or reports on that, so no rate limit may stand in its way. */
  unmetered?: true;
  /** A path parameter that is left out here is an id that Writ issued: anything but a UUID gets 404. */
  params?: Record<string, z.ZodType>;
  query?: z.ZodObject;
  /** Only documented. The handler reads them itself. */
  headers?: z.ZodObject;
  /** The signed CloudEvent that is the body. The handler gets its exact bytes, which the signature covers. */
  event?: z.ZodObject<{ type: z.ZodLiteral<string>; data: z.ZodType }>;
  body?: Content;
  /** Left out, `LIMITS.requestBytes`. */
  maxBodyBytes?: number;
  /** The body has tools' arguments in it, which may be large integers. */
  holdsCalls?: true;
  /** By status. The lowest is sent unless the handler sets another, and a status not listed is a problem. */
  answers: Record<number, Content>;
}

export type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

/** By method and path, like `GET /v1/users/{id}`. */
export type RouteTable = Record<`${Method} /${string}`, Route>;

/** The query and the answer of a route that lists items a page at a time. A query with filters extends `PageQuery`. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the inferred result uses it
export const paged = <Item extends z.ZodType, Query extends z.ZodType<PageQuery> = typeof PageQuery>(
  item: Item,
  query?: Query,
) => ({ query: (query ?? PageQuery) as NoInfer<Query>, answers: { 200: pageOf(item) } });

export const mediaOf = (content: Content): Media =>
  content instanceof z.ZodType ? { 'application/json': content } : content;

/** The schema of a body or an answer, unless it is only bytes. */
export const schemaOf = (content: Content = {}): z.ZodType | undefined =>
  Object.values(mediaOf(content)).find((schema) => schema !== null);

/** The most bytes that a server reads for the route. A lower `maxBodyBytes` is checked once the caller is admitted. */
export const bodyLimitOf = ({ maxBodyBytes = 0 }: Route): number =>
  Math.max(maxBodyBytes, LIMITS.bundleBytes);

/** The status of an answer whose handler has set none. */
export const usualStatusOf = ({ answers }: Route): number => Math.min(...Object.keys(answers).map(Number));
