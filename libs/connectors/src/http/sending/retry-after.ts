import type { IncomingHttpHeaders } from 'node:http';
import { DAY, SECOND } from '#contracts';

const LONGEST = 365 * DAY;

/** One of RFC 9110's three forms. The oldest names no zone, and means GMT like the others. */
const timeOf = (date = ''): number =>
  /^[A-Z][a-z]+,? .* \d\d:\d\d:\d\d /.test(date) ? Date.parse(date.replace(/( GMT)?$/, ' GMT')) : NaN;

/** The milliseconds that `Retry-After` asks for. A date is read against the answer's `Date`, if it has one. */
export function retryAfterOf(headers: IncomingHttpHeaders, now: number): number | undefined {
  const value = String(headers['retry-after']).trim();
  const delay = /^\d+(\.\d+)?$/.test(value)
    ? Number(value) * SECOND
    : timeOf(value) - (timeOf(String(headers.date)) || now);
  return Number.isNaN(delay) ? undefined : Math.ceil(Math.min(Math.max(delay, 0), LONGEST));
}
