import type { Contents } from '#connectors/senders';
import type { VerifiedDossier } from '#dossier';
import type { IntentRow, Row } from '../intents/intent.entity.js';
import type { RecordedCall } from '../state/state.js';

/** The rest of the row is read under its lock, because recording an attempt changes it. */
export type ClaimedRow = Pick<IntentRow, 'id' | 'tenant' | 'lane' | 'size' | 'fencingToken'>;

/** An intent that this replica may move on, for as long as its row has this fencing token. */
export interface Claimed {
  row: ClaimedRow;
  dossier: VerifiedDossier;
  contents?: Contents;
}

/** A call that is recorded, and that its worker must now make. */
export interface Call extends RecordedCall {
  /** As it was committed with the call. */
  row: Row;
  dossier: VerifiedDossier;
  contents: Contents;
  /** When the catch-up behind its revalidation began, on the monotonic clock. */
  caughtUpAt: number;
}
