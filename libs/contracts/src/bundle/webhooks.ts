import { z } from 'zod';
import { Networks } from './destinations.js';
import { ApprovalEvent } from '../intents/events.js';
import { BaseUrl } from '../base/primitives.js';

export const Webhook = z.strictObject({ url: BaseUrl, networks: Networks.default([]) });
export type Webhook = z.infer<typeof Webhook>;

/** The `data` that a webhook gets for a new approval request. */
export const ApprovalNotice = ApprovalEvent.extend({
  principal: z.string(),
  actor: z.string(),
  tool: z.string(),
  approvers: z.array(z.union([z.object({ user: z.string() }), z.object({ role: z.string() })])),
  /** Opens the request in the console. Opening it changes nothing. */
  link: z.string(),
});
export type ApprovalNotice = z.infer<typeof ApprovalNotice>;
