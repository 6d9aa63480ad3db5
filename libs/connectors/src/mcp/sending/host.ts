import type { ToolSuspension } from '#contracts';
import type { CatalogTool } from '#domain';
import type { SenderHost } from '../../shared/sending/sender.js';

/** What the MCP sender needs of dispatch. */
export interface McpHost extends SenderHost {
  environment: { WRIT_MCP_SERVERS_FILE?: string | undefined; WRIT_DEVELOPMENT: boolean };
  /** Where dispatch keeps the tools that a server has changed since they were pinned. */
  suspensions: {
    /** The pin that a policy administrator has accepted for this version of a tool, besides the bundle's. */
    accepted(tenant: string, toolVersion: string): Promise<string | undefined>;
    /** When this resolves, every later decision denies the tool. */
    suspend(
      tenant: string,
      tool: CatalogTool,
      intentId: string,
      offered: ToolSuspension['offered'],
    ): Promise<void>;
  };
}
