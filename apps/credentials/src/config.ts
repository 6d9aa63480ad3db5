import { z } from 'zod';
import { liveFile } from '#config';
import { BaseUrl } from '#contracts';
import { MasterFile } from '#crypto';
import { ServiceEnvironment } from '#service';

const TransitUrl = BaseUrl.refine(
  (url) => /^(https:|http:\/\/(127\.0\.0\.1|\[::1\]|localhost)(:\d+)?\/)/.test(url),
  'must be https, unless it is on loopback',
).transform((url) => url.replace(/\/+$/, ''));

export const CredentialsEnvironment = ServiceEnvironment.extend({
  WRIT_MASTER_KEY_FILE: liveFile(MasterFile).optional(),
  /** Which one encrypts, where there are both a file and a transit engine. The other still decrypts. */
  WRIT_MASTER_KEY_SOURCE: z.enum(['file', 'transit']).optional(),
  /** The engine's mount, such as https://vault.example:8200/v1/transit. */
  WRIT_TRANSIT_URL: TransitUrl.optional(),
  WRIT_TRANSIT_KEY: z
    .string()
    .regex(/^\w[\w.-]{0,99}$/, 'must be letters, digits, dots and dashes')
    .default('writ'),
  WRIT_TRANSIT_TOKEN_FILE: z.string().optional(),
  WRIT_TRANSIT_CACHE_SECONDS: z.coerce.number().int().min(1).max(3600).default(60),
});
export type CredentialsEnvironment = z.infer<typeof CredentialsEnvironment>;
