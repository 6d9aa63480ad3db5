import { z } from 'zod';
import { liveFile } from '#config';
import { SealingFile } from '#crypto';
import { ServiceEnvironment } from '#service';

export const DispatchEnvironment = ServiceEnvironment.extend({
  WRIT_SEALING_KEY_FILE: liveFile(SealingFile),
  /** Names the local MCP servers that connectors may start. It is read when one is needed. */
  WRIT_MCP_SERVERS_FILE: z.string().optional(),
  /** How many calls one replica has open to one connector at a time. */
  WRIT_CONNECTOR_SLOTS: z.coerce.number().int().min(1).max(1000).default(32),
});
export type DispatchEnvironment = z.infer<typeof DispatchEnvironment>;
