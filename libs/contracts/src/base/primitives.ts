import { z } from 'zod';
import { LargeInteger } from './large-integers.js';
import { DAY, HOUR, MINUTE, SECOND } from './limits.js';

export type Json = string | number | boolean | null | LargeInteger | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

export const isJsonObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof LargeInteger);

// These two are checked only shallowly: their values come from a JSON or YAML parser, so walking them again would prove
// nothing.
export const Json = z.custom<Json>((value) => value !== undefined);
export const JsonObject = z.custom<JsonObject>(isJsonObject, 'must be an object');

export const Slug = z.string().regex(/^[a-z0-9-]{1,63}$/, 'must be 1 to 63 of a-z, 0-9 and -');

export const Name = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]{0,127}$/, 'must be 1 to 128 letters, digits, _, . or -, from a letter or digit');

/** An identifier that someone else issued: any single line. */
export const Id = z
  .string()
  .min(1)
  .max(256)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, 'must not contain control characters');

export const Text = z
  .string()
  .min(1)
  .max(4000)
  .refine((text) => !text.includes('\0') && text.isWellFormed(), 'must not contain NUL or half a character');

export const Uuid = z.uuid();
export const Digest = z.string().regex(/^sha256:[0-9a-f]{64}$/, 'must be sha256:<64 hex digits>');
export const Time = z
  .string()
  .toUpperCase()
  .pipe(z.iso.datetime({ offset: true, error: 'must be an RFC 3339 time, like 2030-01-31T10:00:00Z' }));
export const Position = z.int().min(-1);

export const toTime = (milliseconds: number): string => new Date(milliseconds).toISOString();

const UNITS: Record<string, number> = { s: SECOND, m: MINUTE, h: HOUR, d: DAY };
const DURATION = 'must be a duration like 90s, 10m, 8h or 30d';

export const Duration = z.string(DURATION).regex(/^[1-9]\d{0,7}[smhd]$/, { error: DURATION, abort: true });

export const toMilliseconds = (duration: string): number =>
  Number(duration.slice(0, -1)) * (UNITS[duration.slice(-1)] ?? NaN);

export const durationUpTo = (longest: number) =>
  Duration.refine(
    (duration) => toMilliseconds(duration) <= longest,
    `must be at most ${longest >= DAY ? `${longest / DAY}d` : `${longest / MINUTE}m`}`,
  );

/** One of some lower-case words, in any letter case. */
export const keyword = <const Words extends readonly [string, ...string[]]>(words: Words) =>
  z
    .string()
    .toLowerCase()
    .pipe(z.enum(words))
    .meta({ enum: [...words] });

/** An address with nothing but a scheme, host, port and path. */
export const plainUrl = (protocol: RegExp, error: string) =>
  z
    .url({ protocol, hostname: /./, error, abort: true })
    .max(2000)
    .regex(/^\P{Cc}*$/u, 'must not contain control characters')
    .refine((url) => !/[?#]/.test(url), 'must have no query or fragment')
    .refine(
      (url) => new URL(url).username + new URL(url).password === '',
      'must have no user name or password',
    );

export const BaseUrl = plainUrl(/^https?$/, 'must be an http or https URL');

export function uniqueBy<Item>(identify: (item: Item) => string) {
  return (items: Item[], context: z.RefinementCtx): void => {
    const seen = new Set<string>();
    items.forEach((item, index) => {
      const id = identify(item);
      if (seen.has(id)) context.addIssue({ code: 'custom', path: [index], message: `"${id}" appears twice` });
      seen.add(id);
    });
  };
}
