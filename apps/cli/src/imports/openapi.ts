import { BaseUrl, decodeText, Name, Networks } from '#contracts';
import type { Output } from '../output/report.js';
import { checkFlags, withFile } from '../commands/input.js';
import { printDraft } from './draft.js';
import { Description } from './openapi/description.js';
import { draftOpenApi, type Choices } from './openapi/draft-openapi.js';

export async function importOpenApi(file: string, options: Output & Choices): Promise<void> {
  checkFlags(options, {
    connector: Name.max(60).optional(),
    baseUrl: BaseUrl.optional(),
    network: Networks.optional(),
  });
  printDraft(
    options,
    await withFile(file, (bytes) => draftOpenApi(new Description(decodeText(bytes)), options)),
  );
}
