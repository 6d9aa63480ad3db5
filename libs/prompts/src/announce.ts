import type { Notice } from '#contracts';
import type { Transaction } from '#database';
import type { Events } from '#service';

/**
 * Tells the audit trail and the channels that a prompt has opened or changed its status. The channels are in
 * `approvals`, which reads the topic `prompted`. Both messages commit with the caller's transaction.
 */
export function announcePrompt(
  tx: Transaction,
  events: Events,
  notice: Notice,
  change: { by: string; action: string; before?: unknown; after?: unknown },
): void {
  const { tenant, kind, id } = notice;
  tx.emit(events.change({ tenant, kind, id, ...change }), events.notice('prompted', id, notice));
}
