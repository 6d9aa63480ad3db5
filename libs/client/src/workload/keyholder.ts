import { randomUUID } from 'node:crypto';
import { ROUTES, type BodyOf } from '#api';
import { stringifyExactly, toTime, type Signed } from '#contracts';
import { Signer, type PrivateJwk } from '#crypto';
import { Http } from '../transport/http.js';
import type { Answer, Inputs, SignedRoute } from '../transport/route-types.js';

/** The CloudEvent attributes that a caller may choose. */
export interface Attributes {
  /** The request id. Left out, a new one. */
  id?: string | undefined;
  time?: string | undefined;
  source?: string | undefined;
  traceparent?: string | undefined;
}

/** Calls the routes that take a signature in place of an access token. */
export class Keyholder {
  protected readonly http: Http;
  readonly #signer: Signer;

  /** @param kid by which Writ finds the public key; for a workload, its grant's id */
  constructor(url: string, key: PrivateJwk, kid: string) {
    this.#signer = new Signer(key, kid);
    this.http = new Http(url);
  }

  /** Any request, as a signed CloudEvent. */
  signRequest(type: string, data: object, attributes: Attributes = {}): Signed {
    const { id = randomUUID(), time = toTime(Date.now()), source = '/writ-client', traceparent } = attributes;
    const payload = stringifyExactly({ specversion: '1.0', type, id, source, time, traceparent, data });
    return { payload, signature: this.#signer.signBytes(payload) };
  }

  /** Signs `data` as the route's type of event and sends it, like `call('POST /v1/narrowings', { permissions })`. */
  call<K extends SignedRoute>(
    key: K,
    data: BodyOf<K, 'input'>,
    { signal, ...attributes }: Attributes & { signal?: AbortSignal | undefined } = {},
  ): Promise<Answer<K>> {
    const signed = this.signRequest(ROUTES[key].event.shape.type.value, data as object, attributes);
    return this.http.call(key, ...([{ signed, signal }] as Inputs<K>));
  }
}
