import { z } from 'zod';
import { Slug, Text } from '#contracts';

/** An entry in the operator's list of MCP servers that dispatch may start as child processes. */
export const LocalServer = z.strictObject({
  name: Slug,
  /** The tenants that may use it. Each gets a process of its own. */
  tenants: z.array(Slug),
  command: Text,
  args: z.array(z.string()).default([]),
  env: z.record(z.string(), z.string()).default({}),
  cwd: Text.default('/'),
  uid: z.int().min(0).optional(),
  gid: z.int().min(0).optional(),
});
export type LocalServer = z.infer<typeof LocalServer>;
