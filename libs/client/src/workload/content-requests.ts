import {
  Attachment,
  InvalidInput,
  LIMITS,
  MIB,
  REQUEST_HEADER,
  SIGNATURE_HEADER,
  Upload,
  validate,
} from '#contracts';
import { digestBytes } from '#crypto';
import { route } from '../transport/http.js';
import type { Signing } from './signing.js';

export interface AttachmentLabel {
  /** A file name, with no folder. */
  name: string;
  /** Left out, `application/octet-stream`. */
  mediaType?: string | undefined;
}

/** A workload's attachments. */
export class ContentRequests {
  constructor(private readonly workload: Signing) {}

  /** Stores the bytes for this task, and gives what stands for them in an argument. It is safe to repeat. */
  async upload(bytes: Uint8Array | string, label: AttachmentLabel): Promise<Attachment> {
    // A copy, so that what is sent is what was hashed.
    const body = Buffer.from(bytes);
    if (body.length > LIMITS.attachmentBytes)
      throw new InvalidInput(`an attachment has at most ${LIMITS.attachmentBytes / MIB} MiB`);
    const content = { digest: digestBytes(body), size: body.length };
    const attachment = validate(Attachment, { ...label, ...content });
    const { payload, signature } = this.workload.sign('writ.content.v1', content);
    await this.workload.http.call(Upload, {
      method: 'PUT',
      path: route`/v1/contents/${content.digest}`,
      headers: {
        'content-type': 'application/octet-stream',
        [REQUEST_HEADER]: Buffer.from(payload).toString('base64url'),
        [SIGNATURE_HEADER]: signature,
      },
      body,
    });
    return attachment;
  }
}
