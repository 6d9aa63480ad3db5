import { z } from 'zod';
import { Attachment } from './attachments.js';
import { workloadRequest } from './requests.js';

/** The header that carries an upload's signed request, in base64url, because the body holds the uploaded bytes. */
export const REQUEST_HEADER = 'writ-request';

const ContentData = Attachment.pick({ digest: true, size: true });

/** A workload signs this and never the bytes, which could themselves be a valid intent. */
export const ContentRequest = workloadRequest('writ.content.v1', ContentData);

export const Upload = z.object({ ...ContentData.shape, keepUntil: z.string() });
export type Upload = z.infer<typeof Upload>;
