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
  WRIT_MASTER_KEY_FILE: liveFile(MasterFile)
    .optional()
    .describe('A 32-byte `oct` key that encrypts the secrets. Required without a transit engine'),
  WRIT_MASTER_KEY_SOURCE: z
    .enum(['file', 'transit'])
    .optional()
    .describe(
      '`file` or `transit`: which one encrypts. Required when there are both; the other still decrypts',
    ),
  WRIT_TRANSIT_URL: TransitUrl.optional().describe(
    "The engine's mount, with any namespace in the path. `https` unless on loopback",
  ),
  WRIT_TRANSIT_KEY: z
    .string()
    .regex(/^\w[\w.-]{0,99}$/, 'must be letters, digits, dots and dashes')
    .default('writ')
    .describe("The key's name"),
  WRIT_TRANSIT_TOKEN_FILE: z.string().optional().describe("The engine's token, read for each request"),
  WRIT_TRANSIT_CACHE_SECONDS: z.coerce
    .number()
    .int()
    .min(1)
    .max(3600)
    .default(60)
    .describe('How long a data key stays in memory, and so how long a withdrawn token goes unnoticed'),
});
export type CredentialsEnvironment = z.infer<typeof CredentialsEnvironment>;
