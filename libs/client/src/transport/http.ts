import { Readable } from 'node:stream';
import type { z } from 'zod';
import {
  BaseUrl,
  CLOUD_EVENT_TYPE,
  InvalidInput,
  LIMITS,
  messageOf,
  orInvalid,
  pageOf,
  parseOwnJson,
  ProblemBody,
  SECOND,
  SIGNATURE_HEADER,
  validate,
  type Signed,
} from '#contracts';
import { Unreachable, WritError } from './errors.js';
import { Listing } from './listing.js';

const ANSWER_TIMEOUT = LIMITS.longestWait + 10 * SECOND;

export type Query = Record<string, string | number | undefined>;

export interface Call {
  method: 'GET' | 'PUT' | 'POST' | 'DELETE';
  path: string;
  query?: Query;
  headers?: Record<string, string>;
  body?: string | Buffer;
  signal?: AbortSignal | undefined;
}

/** A path in which each value fills exactly one segment. */
export const route = (parts: TemplateStringsArray, ...ids: string[]): string =>
  String.raw(parts, ...ids.map(encodeURIComponent));

export const withJson = (method: Call['method'], path: string, value: object): Call => ({
  method,
  path,
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(value),
});

export const withSignature = (path: string, signed: Signed, headers: Call['headers'] = {}): Call => ({
  method: 'POST',
  path,
  headers: { ...headers, 'content-type': CLOUD_EVENT_TYPE, [SIGNATURE_HEADER]: signed.signature },
  body: signed.payload,
});

/** fetch says only "fetch failed", and keeps the reason in its cause. */
function faultOf(error: unknown): string {
  if (error instanceof AggregateError) return faultOf(error.errors[0]);
  return error instanceof Error && error.cause ? faultOf(error.cause) : messageOf(error);
}

/** One address of Writ. */
export class Http {
  readonly url: string;
  readonly #headers: Record<string, string>;

  constructor(url: string, headers: Record<string, string> = {}) {
    if (!BaseUrl.safeParse(url).success) {
      throw new InvalidInput("Writ's address must be a plain http or https URL, like https://writ.example");
    }
    this.url = url.replace(/\/+$/, '');
    this.#headers = headers;
  }

  /** @throws WritError, Unreachable */
  async call<Schema extends z.ZodType>(answer: Schema, call: Call): Promise<z.output<Schema>> {
    const { status, text } = await this.#exchange(call);
    const body = text === '' ? undefined : orInvalid(() => parseOwnJson(text));
    const unexpected = (what: string): WritError =>
      new WritError({
        status,
        code: 'unexpected_answer',
        detail: `The answer from ${this.url} is not one of Writ's: ${what}.`,
      });

    if (status >= 300) {
      const problem = ProblemBody.safeParse(body).data;
      throw problem ? new WritError(problem) : unexpected('it is neither a success nor a problem');
    }
    const parsed = body instanceof InvalidInput ? body : orInvalid(() => validate(answer, body));
    if (parsed instanceof InvalidInput) throw unexpected(parsed.message);
    return parsed;
  }

  /** The body of a successful answer, as it arrives. It has no time limit. @throws WritError, Unreachable */
  async stream(call: Call): Promise<Readable> {
    const response = await this.#fetch(call, call.signal).catch((error: unknown) => {
      throw error instanceof InvalidInput
        ? error
        : new Unreachable(`Writ cannot be reached at ${this.url}: ${faultOf(error)}`, { cause: error });
    });
    if (response.ok && response.body) return Readable.fromWeb(response.body);
    const problem = ProblemBody.safeParse(await response.json().catch(() => undefined)).data;
    throw new WritError(
      problem ?? {
        status: response.status,
        code: 'unexpected_answer',
        detail: `The answer from ${this.url} is not one of Writ's.`,
      },
    );
  }

  get<Schema extends z.ZodType>(answer: Schema, path: string, query?: Query): Promise<z.output<Schema>> {
    return this.call(answer, { method: 'GET', path, query });
  }

  list<Item>(item: z.ZodType<Item>, path: string, query: Query = {}): Listing<Item> {
    const page = pageOf(item);
    return new Listing((cursor) => this.get(page, path, { ...query, cursor: cursor ?? query.cursor }));
  }

  async #exchange(call: Call): Promise<{ status: number; text: string }> {
    const { signal } = call;
    const late = AbortSignal.timeout(ANSWER_TIMEOUT);
    try {
      const response = await this.#fetch(call, signal ? AbortSignal.any([signal, late]) : late);
      return { status: response.status, text: await response.text() };
    } catch (error) {
      if (error instanceof InvalidInput) throw error;
      signal?.throwIfAborted();
      const fault = late.aborted ? 'it did not answer in time' : faultOf(error);
      throw new Unreachable(`Writ cannot be reached at ${this.url}: ${fault}`, { cause: error });
    }
  }

  async #fetch({ method, path, query = {}, headers, body }: Call, signal?: AbortSignal): Promise<Response> {
    // A URL parser drops such segments, however they are encoded, and the call would reach another route.
    if (/\/\.{0,2}(\/|$)/.test(path)) throw new InvalidInput('an id cannot be empty, . or ..');
    const url = new URL(this.url + path);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    // Tokens and signed requests go to this address and to no other.
    return fetch(url, {
      method,
      headers: { ...this.#headers, ...headers },
      body,
      redirect: 'manual',
      signal,
    });
  }
}
