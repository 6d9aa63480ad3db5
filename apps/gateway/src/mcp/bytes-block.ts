import type { ContentBlock } from '@modelcontextprotocol/server';
import type { Result } from '#contracts';

/** A result that is bytes, as the kind of block that MCP has for them. A part of a file would not open. */
export function bytesBlock(
  data: string,
  { mediaType: mimeType = 'application/octet-stream', truncated }: Result,
): ContentBlock {
  if (truncated)
    return { type: 'text', text: `The result is a file (${mimeType}) that cannot be passed on whole.` };
  if (mimeType.startsWith('image/')) return { type: 'image', data, mimeType };
  if (mimeType.startsWith('audio/')) return { type: 'audio', data, mimeType };
  return { type: 'resource', resource: { uri: 'writ:result', mimeType, blob: data } };
}
