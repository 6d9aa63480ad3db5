import { z } from 'zod';
import { BaseUrl, decodeText, Name, Networks, validate } from '#contracts';
import type { Output } from '../output/report.js';
import { withFile } from '../commands/input.js';
import { printDraft } from './draft.js';
import { Description } from './openapi/description.js';
import { draftOpenApi, type Choices } from './openapi/draft-openapi.js';

const Options = z.object({
  '--connector': Name.max(60).optional(),
  '--base-url': BaseUrl.optional(),
  '--network': Networks.optional(),
});

export async function importOpenApi(file: string, options: Output & Choices): Promise<void> {
  validate(Options, {
    '--connector': options.connector,
    '--base-url': options.baseUrl,
    '--network': options.network,
  });
  printDraft(
    options,
    await withFile(file, (bytes) => draftOpenApi(new Description(decodeText(bytes)), options)),
  );
}
