import { isIP } from 'node:net';

const LOOPBACK = new Map([
  ['127.0.0.1', ['127.0.0.1/32']],
  ['[::1]', ['::1/128']],
  ['localhost', ['127.0.0.1/32', '::1/128']],
]);

export const isPlain = (url: string): boolean => /^http:/i.test(url);

/** The ranges that a connector must list to reach this URL, if the URL itself tells them. */
export function networksOf(url: string): string[] | undefined {
  const { hostname } = new URL(url);
  const address = hostname.replace(/^\[|\]$/g, '');
  const version = isIP(address);
  return (
    LOOPBACK.get(hostname) ??
    (isPlain(url) && version ? [`${address}/${version === 4 ? 32 : 128}`] : undefined)
  );
}

/** The ranges that were given, or else the URL's own. Throws for plain http with neither, which a bundle refuses. */
export function neededNetworks(url: string, given: string[] | undefined): string[] | undefined {
  const networks = given ?? networksOf(url);
  if (networks || !isPlain(url)) return networks;
  throw new Error(
    "Plain http reaches only listed networks. Use https, or give the server's range, like --network 10.20.0.0/16.",
  );
}
