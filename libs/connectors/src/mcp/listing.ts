import { InvalidInput, MCP_LIMITS, type OfferedPage, type OfferedTool } from '#contracts';
import { digestJson } from '#crypto';

/** The digest by which a bundle pins the definition that a person reviewed. */
export const pinOf = ({ name, description, inputSchema }: OfferedTool): string =>
  digestJson({ name, description: description ?? undefined, inputSchema });

/**
 * Every tool that a server lists. The SDK's own walk takes a cursor that is stuck for the end of the list.
 * @throws InvalidInput
 */
export async function allOffered(
  pageAt: (params: { cursor?: string }) => Promise<OfferedPage>,
): Promise<OfferedTool[]> {
  const pages: OfferedTool[][] = [];
  const cursors = new Set<string>();
  let size = 0;
  for (let params = {}; pages.length < MCP_LIMITS.pages;) {
    const { tools, nextCursor: cursor } = await pageAt(params);
    pages.push(tools);
    if ((size += JSON.stringify(tools).length) > MCP_LIMITS.listingBytes) break;
    if (!cursor) return pages.flat();
    if (cursors.has(cursor)) throw new InvalidInput('the cursor of its list of tools does not advance');
    cursors.add(cursor);
    params = { cursor };
  }
  throw new InvalidInput('its list of tools is too long');
}
