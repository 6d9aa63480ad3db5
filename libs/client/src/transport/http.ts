import { Readable } from 'node:stream';
import { fillPath, mediaOf, ROUTES, schemaOf, type ListedRoute, type RouteKey } from '#api';
import {
  BaseUrl,
  CLOUD_EVENT_TYPE,
  InvalidInput,
  LIMITS,
  messageOf,
  orInvalid,
  parseOwnJson,
  ProblemBody,
  SECOND,
  SIGNATURE_HEADER,
  validate,
  type Page,
  type Signed,
} from '#contracts';
import { Unreachable, WritError } from './errors.js';
import { Listing } from './listing.js';
import { excessOf } from './request-size.js';
import type { Answer, CallOptions, Inputs, ItemOf, JsonRoute, ListRoute } from './route-types.js';

const ANSWER_TIMEOUT = LIMITS.longestWait + 10 * SECOND;

/** The input of any route. Its other fields are path parameters. */
interface AnyInput extends CallOptions, Record<string, unknown> {
  query?: Record<string, string | number | boolean | undefined>;
  body?: unknown;
  signed?: Signed;
}

/** fetch says only "fetch failed", and keeps the reason in its cause. */
function faultOf(error: unknown): string {
  if (error instanceof AggregateError) return faultOf(error.errors[0]);
  return error instanceof Error && error.cause ? faultOf(error.cause) : messageOf(error);
}

function contentOf(key: RouteKey, { body, signed }: AnyInput): { headers?: object; body?: string | Buffer } {
  if (signed) {
    // Writ would answer just so, but perhaps only after a long upload.
    const excess = excessOf(signed);
    if (excess !== undefined)
      throw new WritError({ status: 413, code: 'too_large', detail: `The request ${excess}.` });
    const headers = { 'content-type': CLOUD_EVENT_TYPE, [SIGNATURE_HEADER]: signed.signature };
    return { headers, body: signed.payload };
  }
  const [mediaType] = Object.keys(mediaOf(ROUTES[key].body ?? {}));
  if (mediaType === undefined) return {};
  return {
    headers: { 'content-type': mediaType },
    body: Buffer.isBuffer(body) ? body : JSON.stringify(body),
  };
}

type FixedOrFresh<Value> = Value | (() => Promise<Value>);

/** Calls the routes that `#api` declares, at one address. Each call may throw WritError or Unreachable. */
export class Http {
  readonly url: string;
  readonly #headers: FixedOrFresh<Record<string, string>>;

  constructor(url: string, headers: FixedOrFresh<Record<string, string>> = {}) {
    if (!BaseUrl.safeParse(url).success) {
      throw new InvalidInput("Writ's address must be a plain http or https URL, like https://writ.example");
    }
    this.url = url.replace(/\/+$/, '');
    this.#headers = headers;
  }

  /** Calls any route, like `call('PUT /v1/users/{id}', { id, body })`, and checks the answer against its schema. */
  call<K extends JsonRoute>(key: K, ...[input]: Inputs<K>): Promise<Answer<K>> {
    return this.#call(key, input ?? {}) as Promise<Answer<K>>;
  }

  /** Any paged route. In its query, `limit` is the size of each page, and `cursor` is where the list begins. */
  list<K extends ListRoute>(key: K, ...[input]: Inputs<K>): Listing<ItemOf<K>> {
    const { query = {}, ...rest }: AnyInput = input ?? {};
    const page = (cursor = query.cursor) => this.#call(key, { ...rest, query: { ...query, cursor } });
    return new Listing(page as (cursor?: string) => Promise<Page<ItemOf<K>>>);
  }

  /** The body of any route's successful answer, as it arrives. It has no time limit. */
  async stream<K extends RouteKey>(key: K, ...[input]: Inputs<K>): Promise<Readable> {
    const { body } = await this.#exchange(key, input ?? {}, (response) => response);
    return body ? Readable.fromWeb(body) : Readable.from([]);
  }

  async #call(key: RouteKey, input: AnyInput): Promise<unknown> {
    const read = async (response: Response) => ({ status: response.status, text: await response.text() });
    const { status, text } = await this.#exchange(key, input, read, AbortSignal.timeout(ANSWER_TIMEOUT));
    const { answers }: ListedRoute = ROUTES[key];
    const schema = schemaOf(answers[status] ?? Object.values(answers)[0]);
    const answer = schema && orInvalid(() => validate(schema, parseOwnJson(text)));
    if (answer instanceof InvalidInput) throw this.#unexpected(status, answer.message);
    return answer;
  }

  /** Sends the request, and lets `read` have a successful response. */
  async #exchange<Value>(
    key: RouteKey,
    input: AnyInput,
    read: (response: Response) => Value | Promise<Value>,
    timeout?: AbortSignal,
  ): Promise<Value> {
    const url = this.#urlOf(key, input);
    const { headers, body } = contentOf(key, input);
    const own = typeof this.#headers === 'function' ? await this.#headers() : this.#headers;
    let refusal: { status: number; text: string };
    try {
      const response = await fetch(url, {
        method: ROUTES[key].method,
        headers: { ...own, ...headers, ...input.headers },
        body,
        // Tokens and signed requests go to this address and to no other.
        redirect: 'manual',
        signal: AbortSignal.any([input.signal, timeout].filter((signal) => signal !== undefined)),
      });
      if (response.ok) return await read(response);
      refusal = { status: response.status, text: await response.text() };
    } catch (error) {
      input.signal?.throwIfAborted();
      const fault = timeout?.aborted ? 'it did not answer in time' : faultOf(error);
      throw new Unreachable(`Writ cannot be reached at ${this.url}: ${fault}`, { cause: error });
    }
    const problem = ProblemBody.safeParse(orInvalid(() => parseOwnJson(refusal.text))).data;
    throw problem
      ? new WritError(problem)
      : this.#unexpected(refusal.status, 'it is neither a success nor a problem');
  }

  #urlOf(key: RouteKey, input: AnyInput): URL {
    const path = fillPath(key, (name) => encodeURIComponent(String(input[name])));
    // A URL parser drops such segments, however they are encoded, and the call would reach another route.
    if (/\/\.{0,2}(\/|$)/.test(path)) throw new InvalidInput('an id cannot be empty, . or ..');
    const url = new URL(this.url + path);
    for (const [name, value] of Object.entries(input.query ?? {})) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    return url;
  }

  #unexpected(status: number, why: string): WritError {
    const detail = `The answer from ${this.url} is not one of Writ's: ${why}.`;
    return new WritError({ status, code: 'unexpected_answer', detail });
  }
}
