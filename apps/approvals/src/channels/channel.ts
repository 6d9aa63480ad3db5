import type { Notice } from '#contracts';
import type { Authority } from '#domain';

export type LinkedNotice = Notice & {
  /** Where the console shows the prompt, if it has a screen for its kind. Opening it changes nothing. */
  link: string | undefined;
};

/** A way to reach people. `Deliveries` stores its messages, retries them, and keeps a slow one from delaying others. */
export interface Channel<Message extends object = object> {
  /** Stored with each waiting message, so it must never change. */
  readonly name: string;

  /**
   * One message for each recipient, or none. They are stored as JSON, and a later release may be the one to send them.
   * This runs inside a transaction, so it does no I/O. It may be given the same notice twice.
   */
  compose(notice: LinkedNotice, authority: Authority): Message[];

  /** Resolves once the message is taken. Otherwise it is sent again later, perhaps after messages that are newer. */
  send(message: Message, timeout: AbortSignal): Promise<void>;
}
