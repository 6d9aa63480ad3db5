import { StreamableHTTPClientTransport, type Client } from '@modelcontextprotocol/client';
import { fetch, type Agent, type Dispatcher } from 'undici';
import { within } from '#async';
import { MCP_LIMITS, stringifyExactly } from '#contracts';
import { newAgent } from '#egress';
import { egressOf, traceHeaders } from '../../shared/sending/call.js';
import { timedOut } from '../../shared/sending/causes.js';
import { credentialHeaders, takeNonce } from '../../shared/sending/dpop.js';
import type { ConnectorCall } from '../../shared/sending/sender.js';
import { ExactLines } from './exact-lines.js';
import { CLOSING_TIME, connect, Rejected, type SendGate, type Session } from './session.js';

/** Asks the gate on a connected socket, just before the first byte is written. */
const gatedBy =
  (gate: SendGate | undefined): Dispatcher.DispatcherComposeInterceptor =>
  (dispatch) =>
  (options, handler) =>
    dispatch(options, {
      onRequestStart(controller, context) {
        if (gate?.pass()) handler.onRequestStart?.(controller, context);
        else controller.abort(new Error('The call may not leave.'));
      },
      onResponseStart: (...values) => handler.onResponseStart?.(...values),
      onResponseData: (...values) => handler.onResponseData?.(...values),
      onResponseEnd: (...values) => handler.onResponseEnd?.(...values),
      onResponseError: (...values) => handler.onResponseError?.(...values),
    });

/** Counts what has been decoded, so that compression hides nothing. */
function bounded(): TransformStream<Uint8Array, Uint8Array> {
  let size = 0;
  return new TransformStream({
    transform(chunk, controller) {
      if ((size += chunk.length) <= MCP_LIMITS.messageBytes) controller.enqueue(chunk);
      else controller.error(new RangeError('The answer is too large.'));
    },
  });
}

function exact(): TransformStream<Uint8Array, Uint8Array> {
  const lines = new ExactLines();
  return new TransformStream({
    transform: (chunk, controller) => controller.enqueue(lines.push(chunk)),
    flush: (controller) => controller.enqueue(lines.end()),
  });
}

const isCall = (message: unknown): boolean => (message as { method?: unknown }).method === 'tools/call';

/**
 * A session over Streamable HTTP that serves one intent and is then ended. So no two users share one, none outlives a
 * server's restart, and no credential is kept for later.
 */
export class RemoteSession implements Session {
  client!: Client;
  readonly #transport: StreamableHTTPClientTransport;
  readonly #url: URL;
  readonly #agent: Agent;
  #call: ConnectorCall;
  #gate: SendGate | undefined;
  /** The body of `tools/call`, serialized here because the SDK would write a large integer as a string. */
  #callBody: string | undefined;

  private constructor(call: ConnectorCall) {
    this.#call = call;
    this.#url = new URL(call.tool.connector.baseUrl);
    this.#agent = newAgent(egressOf(call));
    const transport = new StreamableHTTPClientTransport(this.#url, {
      fetch: (_url, init) => this.#fetch(init ?? {}),
    });
    const send = transport.send.bind(transport);
    // Deferred, so that an answer which the stream did hold is read first.
    const onRequestStreamEnd = (): void => void setImmediate(() => this.#gate?.answerable.abort());
    transport.send = (message, options) => {
      if (!isCall(message)) return send(message, options);
      this.#callBody = stringifyExactly(message);
      return send(message, { ...options, onRequestStreamEnd });
    };
    this.#transport = transport;
  }

  static async open(call: ConnectorCall, timeout: number): Promise<RemoteSession> {
    const session = new RemoteSession(call);
    try {
      session.client = await connect(session.#transport, { timeout });
      return session;
    } catch (error) {
      await session.release();
      throw error;
    }
  }

  admit(call: ConnectorCall, gate: SendGate): void {
    this.#call = call;
    this.#gate = gate;
  }

  async release(): Promise<void> {
    await within(CLOSING_TIME, this.#transport.terminateSession(), timedOut).catch(() => undefined);
    await Promise.allSettled([this.#transport.close(), this.#agent.destroy()]);
  }

  /** Goes to the connector's own URL, whichever the SDK names. */
  async #fetch(init: RequestInit, isRepeat = false): Promise<Response> {
    const { method = 'GET', body, headers: given, signal } = init;
    const headers = Object.fromEntries(new Headers(given));
    // Writ opens no stream for notifications. It sends a GET only to resume an answer that broke off.
    if (method === 'GET' && !headers['last-event-id']) return new Response(null, { status: 405 });

    const text = typeof body === 'string' ? body : undefined;
    const isGated = text !== undefined && isCall(JSON.parse(text));
    const [url, agent] = [this.#url, this.#agent];
    const response = await fetch(url, {
      method,
      body: isGated ? this.#callBody : text,
      headers: {
        'user-agent': 'writ',
        ...traceHeaders(this.#call),
        ...headers,
        ...(await credentialHeaders(this.#call, method, url)),
      },
      signal,
      redirect: 'manual',
      dispatcher: isGated ? agent.compose(gatedBy(this.#gate)) : agent,
    });

    const { status } = response;
    const lackedNonce = takeNonce(this.#call, url, status, (name) => response.headers.get(name));
    if (lackedNonce && !isGated && !isRepeat) {
      await response.body?.cancel();
      return this.#fetch(init, true);
    }
    // The SDK reads other refusals, to learn which protocol the server speaks.
    if (status >= 300 && (isGated || status < 400)) {
      await response.body?.cancel();
      throw new Rejected(status, lackedNonce || (status === 404 && 'mcp-session-id' in headers));
    }
    const answer = response.body?.pipeThrough(bounded());
    // Numbers are quoted only in the call's answer. In the listing, that would change the digests that pins compare.
    return new Response(this.#callBody === undefined ? answer : answer?.pipeThrough(exact()), {
      status,
      headers: [...response.headers],
    });
  }
}
