const withSlash = (path: string): string => path.replace(/\/?$/, '/');

/** Whether a URL lies at or below a base URL: the same scheme, host and port, and whole path segments. */
export function isWithin(base: string, url: string): boolean {
  const [outer, inner] = [new URL(base), new URL(url)];
  // Not by `origin`, which is the same for all URLs of schemes like smtp.
  const siteOf = ({ protocol, host }: URL): string => `${protocol}//${host.toLowerCase()}`;
  return siteOf(outer) === siteOf(inner) && withSlash(inner.pathname).startsWith(withSlash(outer.pathname));
}
