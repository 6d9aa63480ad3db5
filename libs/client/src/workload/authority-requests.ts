import type { z } from 'zod';
import {
  DiscoveredAgent,
  Extension,
  Grant,
  Introspection,
  pageOf,
  type DiscoveryRequest,
  type ExtensionRequest,
  type Permissions,
  type RunRequest,
} from '#contracts';
import { withSignature } from '../transport/http.js';
import type { Signing } from './signing.js';

/** What a workload can learn and change of its own grant. Each `id` is a request id, and by default a new one. */
export class AuthorityRequests {
  constructor(private readonly workload: Signing) {}

  /** What the grant amounts to now: for resuming work, and for the model's tool list. */
  introspect(): Promise<Introspection> {
    return this.#post(Introspection, '/v1/introspections', 'writ.introspection.v1', {});
  }

  /** Gives up all but these permissions, for good. */
  narrow(permissions: Permissions, id?: string): Promise<Grant> {
    return this.#post(Grant, '/v1/narrowings', 'writ.narrowing.v1', { permissions }, id);
  }

  /** Asks the user for more. To learn their answer, ask again with the `requestId` that this returns. */
  extend(request: z.input<typeof ExtensionRequest>, id?: string): Promise<Extension> {
    return this.#post(Extension, '/v1/extensions', 'writ.extension.v1', request, id);
  }

  /** The agents that are capable, healthy and within reach of a delegation. */
  async discover(wanted: z.input<typeof DiscoveryRequest> = {}): Promise<DiscoveredAgent[]> {
    return (await this.#post(pageOf(DiscoveredAgent), '/v1/discoveries', 'writ.discovery.v1', wanted)).items;
  }

  /** Starts a run of this schedule, for the workload whose public key this is. */
  createRun(request: RunRequest, id?: string): Promise<Grant> {
    return this.#post(Grant, '/v1/runs', 'writ.run.v1', request, id);
  }

  #post<Answer>(
    answer: z.ZodType<Answer>,
    path: string,
    type: string,
    data: object,
    id?: string,
  ): Promise<Answer> {
    return this.workload.http.call(answer, withSignature(path, this.workload.sign(type, data, id)));
  }
}
