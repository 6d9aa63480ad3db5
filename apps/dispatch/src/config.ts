import { z } from 'zod';
import { liveFile } from '#config';
import { SealingFile } from '#crypto';
import { ServiceEnvironment } from '#service';

export const DispatchEnvironment = ServiceEnvironment.extend({
  WRIT_SEALING_KEY_FILE: liveFile(SealingFile).describe(
    'The private X25519 key that decrypts issued credentials',
  ),
  WRIT_MCP_SERVERS_FILE: z
    .string()
    .optional()
    .describe('Names the local MCP servers that connectors may start'),
  WRIT_CONNECTOR_SLOTS: z.coerce
    .number()
    .int()
    .min(1)
    .max(1000)
    .default(32)
    .describe('Open calls for each replica and connector'),
});
export type DispatchEnvironment = z.infer<typeof DispatchEnvironment>;
