import { z } from 'zod';
import { Networks } from './destinations.js';
import { BaseUrl } from '../base/primitives.js';

export const Webhook = z.strictObject({ url: BaseUrl, networks: Networks.default([]) });
export type Webhook = z.infer<typeof Webhook>;
