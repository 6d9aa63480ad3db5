import { randomUUID } from 'node:crypto';
import type { z } from 'zod';
import {
  Grant,
  Id,
  InvalidInput,
  parseOwnJson,
  Preview,
  PublicJwk,
  quoteInexactNumbers,
  stringifyExactly,
  toTime,
  type DelegationRequest,
  type IntentData,
  type Json,
  type Progress,
  type Reply,
  type Result,
  type Reviewed,
  type Signed,
} from '#contracts';
import { digestJson, generateKey, publicPart, Signer, type PrivateJwk } from '#crypto';
import type { Channel, SignedIntent } from './channel.js';
import { PlanRequests } from './plan-requests.js';
import { ApprovalRequests } from './approval-requests.js';
import { AuthorityRequests } from './authority-requests.js';
import { ContentRequests } from './content-requests.js';
import type { Signing } from './signing.js';
import { NoOutcome, NotDone } from '../transport/errors.js';
import { HttpChannel } from './http-channel.js';
import { Http, withSignature } from '../transport/http.js';

/** JSON, in which a `bigint` is a number. */
export type Argument = Json | bigint | Argument[] | { [key: string]: Argument };
export type Intent = Omit<z.input<typeof IntentData>, 'arguments'> & {
  arguments?: Record<string, Argument> | undefined;
};
export type DelegationTerms = Omit<z.input<typeof DelegationRequest>, 'key'>;

export interface WorkloadSettings {
  url: string;
  /** The grant's id. */
  grant: string;
  key: PrivateJwk;
  /** Keeps a task's intents in order on the bus. Left out, only this grant's are. */
  task?: string | undefined;
}

/** A new grant, its private key, and the workload that signs with them. */
export interface Handover {
  grant: Reviewed<Grant>;
  key: PrivateJwk;
  workload: Workload;
}

/** The CloudEvent attributes that a caller may choose. */
export interface Attributes {
  /** The request id. Left out, a new one. */
  id?: string | undefined;
  time?: string | undefined;
  source?: string | undefined;
  traceparent?: string | undefined;
}

export interface SendOptions {
  /** Left out, HTTP. */
  via?: Channel | undefined;
  /** Called once and awaited, if the intent has to wait for approval. If it throws, so does `send`. */
  onPending?: ((pending: Progress) => unknown) | undefined;
  signal?: AbortSignal | undefined;
  /** In milliseconds. Left out, `send` waits as long as an approval may. */
  timeout?: number | undefined;
}

/** @throws NotDone for any outcome but `succeeded`, and what `Workload.send` throws */
export type ToolFunction = (
  args?: Intent['arguments'],
  options?: SendOptions & Attributes,
) => Promise<Result | undefined>;

export async function generateWorkloadKey(): Promise<{ publicKey: PublicJwk; privateKey: PrivateJwk }> {
  const privateKey = await generateKey();
  return { publicKey: PublicJwk.parse(publicPart(privateKey)), privateKey };
}

/** An agent at work under one grant. */
export class Workload {
  readonly grant: string;
  readonly plans: PlanRequests;
  readonly approvals: ApprovalRequests;
  readonly authority: AuthorityRequests;
  readonly contents: ContentRequests;
  readonly #task: string | undefined;
  readonly #signer: Signer;
  readonly #http: Http;

  constructor({ url, grant, key, task }: WorkloadSettings) {
    this.grant = grant;
    this.#task = task;
    this.#signer = new Signer(key, grant);
    this.#http = new Http(url);
    const signing: Signing = {
      http: this.#http,
      sign: (type, data, id) => this.signRequest(type, data, { id }),
    };
    this.plans = new PlanRequests(signing);
    this.approvals = new ApprovalRequests(signing);
    this.authority = new AuthorityRequests(signing);
    this.contents = new ContentRequests(signing);
  }

  static receive(url: string, grant: Grant, key: PrivateJwk): Handover {
    return { grant, key, workload: new Workload({ url, grant: grant.id, task: grant.task, key }) };
  }

  /** Any request of a workload, as a signed CloudEvent. */
  signRequest(type: string, data: object, attributes: Attributes = {}): Signed {
    const { id = randomUUID(), time = toTime(Date.now()), source = '/writ-client', traceparent } = attributes;
    const payload = stringifyExactly({ specversion: '1.0', type, id, source, time, traceparent, data });
    return { payload, signature: this.#signer.signBytes(payload) };
  }

  sign(intent: Intent, { id = randomUUID(), ...attributes }: Attributes = {}): SignedIntent {
    if (!Id.safeParse(id).success) {
      throw new InvalidInput('a request id must be one line of 1 to 256 characters');
    }
    const submitted = stringifyExactly({ tool: intent.tool, arguments: intent.arguments ?? {} });
    return {
      ...this.signRequest('writ.intent.v1', intent, { id, ...attributes }),
      requestId: id,
      grant: this.grant,
      // As policy digests it, with each large integer as text.
      submission: digestJson(parseOwnJson(quoteInexactNumbers(submitted))),
      key: this.#task ?? this.grant,
    };
  }

  /**
   * Resolves with the outcome, whatever its status. To choose the request id, `sign` the intent first.
   * @throws NoOutcome when the wait ends early, and WritError when the request itself is refused
   */
  async send(intent: Intent | SignedIntent, options: SendOptions = {}): Promise<Reply> {
    const signed = 'signature' in intent ? intent : this.sign(intent);
    const { via = new HttpChannel({ url: this.#http.url }), timeout } = options;
    const late = timeout === undefined ? undefined : AbortSignal.timeout(timeout);
    const signal = AbortSignal.any([options.signal, late].filter((given) => given !== undefined));

    let told = false;
    const onPending = async (pending: Progress): Promise<void> => {
      if (!told) await options.onPending?.(pending);
      told = true;
    };
    try {
      signal.throwIfAborted();
      return await via.exchange(signed, { signal, onPending });
    } catch (error) {
      if (!signal.aborted) throw error;
      const why = late?.aborted ? 'the time ran out' : 'the wait was cancelled';
      throw new NoOutcome(signed.requestId, why, { cause: signal.reason });
    }
  }

  /**
   * One tool as a function. Give each call the `id` that the model gave it, and running it again, even after a restart,
   * has no second effect.
   */
  tool(name: string, defaults: SendOptions = {}): ToolFunction {
    return async (args, options = {}) => {
      const intent = this.sign({ tool: name, arguments: args }, options);
      const reply = await this.send(intent, { ...defaults, ...options });
      if (reply.status !== 'succeeded') throw new NotDone(reply);
      return reply.result;
    };
  }

  /** The effect that an intent would have, and the verdict on it. Nothing is executed. */
  preview(intent: Intent, attributes?: Attributes): Promise<Preview> {
    const request = this.signRequest('writ.preview.v1', intent, attributes);
    return this.#http.call(Preview, withSignature('/v1/previews', request));
  }

  /** For a workload elsewhere, which has sent its public key. */
  createDelegation(terms: z.input<typeof DelegationRequest>, attributes?: Attributes): Promise<Grant> {
    const request = this.signRequest('writ.delegation.v1', terms, attributes);
    return this.#http.call(Grant, withSignature('/v1/delegations', request));
  }

  /** Hands part of this grant to a workload in this process, with a new key. */
  async delegate(terms: DelegationTerms): Promise<Handover> {
    const { publicKey, privateKey } = await generateWorkloadKey();
    const grant = await this.createDelegation({ ...terms, key: publicKey });
    return Workload.receive(this.#http.url, grant, privateKey);
  }
}
