import { z } from 'zod';
import { LIMITS } from '../base/limits.js';
import { Digest, Id } from '../base/primitives.js';

/** Stands in an argument for bytes in the content store. */
export const Attachment = z.strictObject({
  digest: Digest,
  size: z.int().min(0).max(LIMITS.attachmentBytes),
  name: Id.regex(/^[^/\\]*$/, 'must be a file name, with no folder'),
  mediaType: z
    .string()
    .regex(/^[\w.+-]{1,100}\/[\w.+-]{1,100}$/, 'must be a media type like application/pdf')
    .default('application/octet-stream'),
});
export type Attachment = z.infer<typeof Attachment>;
