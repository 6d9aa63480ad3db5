import { isWithin, type CatalogTool } from '#domain';
import type { Response } from './exchange.js';

/** One request on the way to an answer. */
export interface Hop {
  url: URL;
  /** How many redirects led here. */
  number: number;
  /** Only a GET for the result is sent, and not the call itself. */
  onlyFetchesResult: boolean;
  /** A redirect has left the base URL. No later hop gets the credential, even one that comes back. */
  hasLeftBase: boolean;
}

/** These two are how a server that has acted points to the result. */
const mayHaveActed = (status: number): boolean => status === 302 || status === 303;

function whyNotFollowed(
  { definition }: CatalogTool,
  { onlyFetchesResult }: Hop,
  status: number,
): string | undefined {
  if (![301, 302, 303, 307, 308].includes(status)) return 'that is no redirect which Writ follows';
  if (definition.category === 'read' || onlyFetchesResult || status === 307 || status === 308)
    return undefined;
  // A 301 or 302 leaves open whether to send the call again, and a 302 also whether it was made.
  if (status !== 303) return 'only a read follows that';
  if (definition.request?.method === 'GET') return 'another GET could take effect again';
  return definition.result.externalId === undefined
    ? 'without result.externalId nothing there could prove the effect'
    : undefined;
}

/**
 * Where a redirect leads, or why it is not followed. The reason never quotes the downstream's words.
 * The address is checked when the connection is made, like any other.
 */
export function nextHop(
  tool: CatalogTool,
  from: Hop,
  { status, headers: { location } }: Pick<Response, 'status' | 'headers'>,
  scrub: (text: string) => string,
): Hop | string {
  const redirects = tool.definition.request?.redirects;
  if (!redirects) return 'the tool follows no redirect';
  const refusal = whyNotFollowed(tool, from, status);
  if (refusal !== undefined) return refusal;
  if (from.number >= redirects.hops) return `the tool follows no more than ${redirects.hops}`;

  if (typeof location !== 'string' || !URL.canParse(location, from.url.href)) return 'it named no location';
  const url = new URL(location, from.url);
  if (url.username + url.password !== '') return 'its location holds a user name or password';
  if (from.url.protocol === 'https:' && url.protocol !== 'https:') return 'it leads away from https';

  const isWithinBase = isWithin(tool.connector.baseUrl, url.href);
  if (!isWithinBase && !redirects.to.some((base) => isWithin(base, url.href)))
    return 'it leads to a destination that the tool does not list';
  if (!isWithinBase && scrub(url.href) !== url.href) return 'its location holds the credential';
  return {
    url,
    number: from.number + 1,
    onlyFetchesResult: from.onlyFetchesResult || mayHaveActed(status),
    hasLeftBase: from.hasLeftBase || !isWithinBase,
  };
}
