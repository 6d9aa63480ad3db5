import type { IncomingHttpHeaders } from 'node:http';
import type { Dispatcher } from 'undici';
import { timedOut } from '../../shared/sending/causes.js';

export interface Response {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** False when the body was cut off, by the downstream or by the cap. */
  whole: boolean;
}

export type Exchange =
  | { kind: 'answered'; response: Response }
  | { kind: 'unsent'; error: Error }
  | { kind: 'lost'; error: Error };

/** The connection was ready only after `sendBy`. */
export class TooLate extends Error {}

export interface Bounds {
  sendBy: number;
  timeout: number;
  bytes: number;
}

/** Sends a request at most once, follows no redirect, and says whether any of it can have left. */
export function exchange(
  dispatcher: Dispatcher,
  request: Dispatcher.DispatchOptions,
  { sendBy, timeout, bytes }: Bounds,
): Promise<Exchange> {
  return new Promise((resolve) => {
    let sending: Dispatcher.DispatchController | undefined;
    let head: Pick<Response, 'status' | 'headers'> | undefined;
    let isOver = false;
    const chunks: Buffer[] = [];
    let size = 0;

    const finish = (error?: Error): void => {
      if (isOver) return;
      isOver = true;
      clearTimeout(timer);
      if (head)
        resolve({ kind: 'answered', response: { ...head, body: Buffer.concat(chunks), whole: !error } });
      else resolve({ kind: sending ? 'lost' : 'unsent', error: error ?? new Error('no answer') });
      if (error) sending?.abort(error);
    };
    const timer = setTimeout(() => finish(timedOut()), timeout);

    dispatcher.dispatch(request, {
      // Called on a connected socket, just before the first byte is written.
      onRequestStart(controller) {
        if (isOver || sending || performance.now() > sendBy) controller.abort(new TooLate());
        else sending = controller;
      },
      onResponseStart(_controller, status, headers) {
        if (status >= 200) head = { status, headers };
      },
      onResponseData(_controller, chunk) {
        chunks.push(chunk);
        if ((size += chunk.length) > bytes) finish(new Error('too large'));
      },
      onResponseEnd: () => finish(),
      onResponseError: (_controller, error) => finish(error),
    });
  });
}
