import { z } from 'zod';
import { LIMITS } from '#contracts';

/** When a restored backup was begun, or earlier. The bus must still hold all that has happened since. */
export const RecoverFrom = z.iso
  .datetime({ offset: true, error: 'must be a time with its zone, like 2026-03-01T02:00:00Z' })
  .refine((time) => !(Date.parse(time) > Date.now()), 'is in the future')
  .refine(
    (time) => !(Date.parse(time) < Date.now() - LIMITS.retention),
    'is more than 7 days ago, and the topics keep nothing older',
  );
