import { Cancellation } from '#contracts';
import { withSignature } from '../transport/http.js';
import type { Signing } from './signing.js';

/** What a workload can do about its calls that await approval. */
export class ApprovalRequests {
  constructor(private readonly workload: Signing) {}

  /** Takes back the call with this request id. Only its outcome says for sure that it was not made. */
  cancel(requestId: string): Promise<Cancellation> {
    const request = this.workload.sign('writ.cancellation.v1', { requestId });
    return this.workload.http.call(Cancellation, withSignature('/v1/cancellations', request));
  }
}
