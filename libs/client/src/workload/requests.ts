import { setTimeout } from 'node:timers/promises';
import type { z } from 'zod';
import {
  Attachment,
  InvalidInput,
  LIMITS,
  MIB,
  REQUEST_HEADER,
  SECOND,
  SIGNATURE_HEADER,
  validate,
  type DiscoveryRequest,
  type ExtensionRequest,
  type Permissions,
  type PlanData,
  type PlanProgress,
  type RunRequest,
} from '#contracts';
import { digestBytes } from '#crypto';
import type { Http } from '../transport/http.js';
import type { Keyholder } from './keyholder.js';

export const approvals = (workload: Keyholder) => ({
  /** Takes back the call with this request id. Only its outcome says for sure that it was not made. */
  cancel: (requestId: string) => workload.call('POST /v1/cancellations', { requestId }),
});

export const authority = (workload: Keyholder) => ({
  /** What the grant allows now: for resuming work, and for the model's tool list. */
  introspect: () => workload.call('POST /v1/introspections', {}),
  /** Gives up all but these permissions, for good. */
  narrow: (permissions: Permissions, id?: string) =>
    workload.call('POST /v1/narrowings', { permissions }, { id }),
  /** Asks the user for more. To learn their answer, ask again with the `requestId` that this returns. */
  extend: (request: z.input<typeof ExtensionRequest>, id?: string) =>
    workload.call('POST /v1/extensions', request, { id }),
  /** The agents that are capable and healthy, and that this grant may delegate to. */
  discover: async (wanted: z.input<typeof DiscoveryRequest> = {}) =>
    (await workload.call('POST /v1/discoveries', wanted)).items,
  /** Starts a run of this schedule, for the workload whose public key is in the request. */
  createRun: (request: RunRequest, id?: string) => workload.call('POST /v1/runs', request, { id }),
});

export type Plan = z.input<typeof PlanData>;

export interface PlanOptions {
  id?: string;
  signal?: AbortSignal;
  onPending?: (plan: PlanProgress) => unknown;
}

const LONGEST_PAUSE = 2 * SECOND;

export const plans = (workload: Keyholder) => ({
  /** @param id the request id. With that of an earlier plan, it gives that plan as it is now */
  propose: (plan: Plan, id?: string, signal?: AbortSignal) =>
    workload.call('POST /v1/plans', plan, { id, signal }),

  /** Proposes the plan, and resolves once it is no longer pending, whatever the answer. */
  async settle(plan: Plan, { id, signal, onPending }: PlanOptions = {}): Promise<PlanProgress> {
    let progress = await this.propose(plan, id, signal);
    if (progress.status === 'pending') await onPending?.(progress);
    for (let pause = 25; progress.status === 'pending'; pause = Math.min(2 * pause, LONGEST_PAUSE)) {
      await setTimeout(pause, undefined, { signal });
      progress = await this.propose(plan, progress.requestId, signal);
    }
    return progress;
  },
});

export interface AttachmentLabel {
  /** A file name, with no folder. */
  name: string;
  /** Left out, `application/octet-stream`. */
  mediaType?: string | undefined;
}

export const contents = (workload: Keyholder, http: Http) => ({
  /** Stores the bytes for this task, and gives the reference to put in an argument. It is safe to repeat. */
  async upload(bytes: Uint8Array | string, label: AttachmentLabel): Promise<Attachment> {
    // A copy, so that what is sent is what was hashed.
    const body = Buffer.from(bytes);
    if (body.length > LIMITS.attachmentBytes)
      throw new InvalidInput(`an attachment has at most ${LIMITS.attachmentBytes / MIB} MiB`);
    const content = { digest: digestBytes(body), size: body.length };
    const attachment = validate(Attachment, { ...label, ...content });
    const { payload, signature } = workload.signRequest('writ.content.v1', content);
    const headers = {
      [REQUEST_HEADER]: Buffer.from(payload).toString('base64url'),
      [SIGNATURE_HEADER]: signature,
    };
    await http.call('PUT /v1/contents/{digest}', { digest: content.digest, headers, body });
    return attachment;
  },
});
