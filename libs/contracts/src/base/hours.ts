import { z } from 'zod';
import { keyword } from './primitives.js';

export const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const;

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

const CLOCK = 'must be a time of day like 09:00';

/** From `from` up to `to` on the wall clock. A window that passes midnight belongs to the day it begins on. */
export const Hours = z
  .strictObject({
    timeZone: z.string().max(100).refine(isTimeZone, 'must be an IANA time zone like Australia/Sydney'),
    from: z.string(CLOCK).regex(/^([01]\d|2[0-3]):[0-5]\d$/, CLOCK),
    to: z.string(CLOCK).regex(/^(([01]\d|2[0-3]):[0-5]\d|24:00)$/, CLOCK),
    /** If absent, every day. */
    days: z.array(keyword(WEEKDAYS)).max(7).optional(),
  })
  .refine(({ from, to }) => from !== to, {
    path: ['to'],
    error: 'must differ from from; a whole day is 00:00 to 24:00',
  });
export type Hours = z.infer<typeof Hours>;
