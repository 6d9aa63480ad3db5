import { reason, type Effect, type Reason } from '#contracts';
import type { Authority } from '../authority/authority.js';
import type { CatalogTool } from './catalog.js';

export const toolChanged = (name: string): Reason =>
  reason(
    'tool_changed',
    `The tool ${name} or its destination has changed. Propose the call again, under a new request id.`,
  );

/** The effect's tool, if it is still as it was and may still be used; otherwise why not. */
export function currentTool(effect: Effect, authority: Authority): CatalogTool | Reason {
  for (const kind of ['tool', 'connector'] as const) {
    if (authority.isRevoked(kind, effect[kind])) {
      return reason('revoked', `The ${kind} ${effect[kind]} is revoked. Ask an administrator.`);
    }
  }
  if (authority.isSuspended(effect.toolVersion)) {
    return reason(
      'tool_changed',
      `The server of ${effect.tool} has changed it, so it is suspended. Ask a policy administrator to review it.`,
    );
  }
  const tool = authority.catalog.tool(effect.tool);
  return tool?.version === effect.toolVersion ? tool : toolChanged(effect.tool);
}
