import { Controller } from '@nestjs/common';
import { Problem, REQUEST_HEADER } from '#contracts';
import type { Handlers } from '#service';
import { ContentsService } from './contents.service.js';

function decodeRequest(header = ''): Buffer {
  if (/^[\w-]+={0,2}$/.test(header)) return Buffer.from(header, 'base64url');
  throw new Problem(
    'unauthenticated',
    `Send the signed writ.content.v1 request in the header ${REQUEST_HEADER}, in base64url.`,
  );
}

@Controller()
export class ContentsController {
  constructor(private readonly contents: ContentsService) {}

  readonly routes: Handlers = {
    // The body is the attachment, so the signed event comes in a header.
    'PUT /v1/contents/{digest}': ({ params, headers, signed: { value: bytes, ...signed } }) => {
      const event = decodeRequest(headers[REQUEST_HEADER]?.toString());
      return this.contents.upload({ ...signed, value: event }, params.digest, bytes ?? Buffer.alloc(0));
    },
  };
}
