import { Controller } from '@nestjs/common';
import { visible } from '#contracts';
import { Database, readContent } from '#database';
import { found, type Handlers } from '#service';
import { InboxService } from './inbox.service.js';

/** RFC 8187 leaves fewer characters unescaped than a URL does. */
const encodeName = (name: string): string =>
  encodeURIComponent(visible(name)).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);

@Controller()
export class AttachmentsController {
  constructor(
    private readonly inbox: InboxService,
    private readonly database: Database,
  ) {}

  readonly routes: Handlers = {
    'GET /v1/approvals/{id}/attachments/{digest}': async ({
      caller,
      params: { id, digest },
      query,
      reply,
    }) => {
      const { effect } = await this.inbox.get(caller, id);
      const { name } = found(
        effect.attachments?.find((attachment) => attachment.digest === digest),
        'attachment of this request',
      );
      const bytes = found(await readContent(this.database, caller.tenant, digest), 'content any more');
      // The agent chose the bytes and their media type, so a browser is never allowed to show them.
      void reply.headers({
        'content-type': query.encoding ? 'application/json' : 'application/octet-stream',
        'content-disposition': `attachment; filename*=UTF-8''${encodeName(name)}`,
        'x-content-type-options': 'nosniff',
        'content-security-policy': "sandbox; default-src 'none'",
        'cache-control': 'no-store',
      });
      return query.encoding ? { content: bytes.toString(query.encoding) } : bytes;
    },
  };
}
