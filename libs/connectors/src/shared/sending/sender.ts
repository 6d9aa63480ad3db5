import type { Credential, Effect, Reason, Result } from '#contracts';
import type { Secret } from '#crypto';
import type { CatalogTool } from '#domain';

/** What a connector learned. It reports facts; what they mean for the intent is decided elsewhere. */
export type CallResult =
  /** `idAt` points to the external id in the result, if that is not where the tool says. */
  | { kind: 'succeeded'; result: Result; externalId?: string | undefined; idAt?: string | undefined }
  /** This request had no effect, and would have none if it were sent again: ever, or for `retryAfter` milliseconds. */
  | { kind: 'refused'; reason: Reason; result?: Result; retryAfter?: number | undefined }
  /** Nothing that could take effect has left. */
  | { kind: 'unsent'; reason: Reason }
  /** Not a byte of it left, because its revalidation had grown too old. That is no fault of the downstream's. */
  | { kind: 'stale' }
  /** It may have taken effect. The downstream may have asked to be left alone for `retryAfter` milliseconds. */
  | {
      kind: 'doubtful';
      reason: Reason;
      result?: Result | undefined;
      retryAfter?: number | undefined;
      /** The downstream took the request with a 2xx, so sending it again would only repeat that answer. */
      isTaken?: boolean;
    };

/** Attachments' bytes, by digest. */
export type Contents = ReadonlyMap<string, Buffer>;

export interface ConnectorCall {
  effect: Effect;
  /** Has each of the effect's attachments, checked, whenever the effect is to be sent. */
  contents: Contents;
  tool: CatalogTool;
  credential: Secret<Credential> | undefined;
  /** The same for every request about one intent. */
  idempotencyKey: string;
  /** On the monotonic clock. A connector checks it after connecting, just before its first byte. */
  sendBy: number;
  /** Of this call's span, where the intent is traced. */
  traceparent?: string | undefined;
}

/** Makes the calls of one kind of connector. Dispatch has one of each for as long as it runs. */
export interface Sender {
  send(call: ConnectorCall): Promise<CallResult>;
  /** Asks whether an earlier request took effect. Only `succeeded` means anything. */
  lookUp?(call: ConnectorCall): Promise<CallResult>;
}

/** What dispatch lends to every sender. */
export interface SenderHost {
  log: {
    warn(message: string, fields?: object): void;
    error(message: string, error: unknown, fields?: object): void;
  };
  lifecycle: {
    every(interval: number, step: () => unknown): unknown;
    /** Runs the task at shutdown, once no new work is taken. */
    drainWith(task: () => Promise<unknown>): void;
  };
}
