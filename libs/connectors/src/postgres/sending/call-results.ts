import pg from 'pg';
import type { ReasonCode } from '#contracts';
import { doubtful, refused } from '../../shared/sending/call.js';
import { causeOf } from '../../shared/sending/causes.js';
import { resultOf } from '../../shared/sending/results.js';
import type { ConnectorCall, CallResult } from '../../shared/sending/sender.js';
import { unreached } from '../../shared/sending/sockets.js';
import { DuplicateColumn } from './capped-statement.js';

/** How far a call has come. */
export type Phase = 'connecting' | 'running' | 'committing';

/** SQLSTATEs of a server that cannot work just now: connections, resources, shutdown, conflicting transactions. */
const TRANSIENT = /^(08|53|57P|40001|40P01|55P03)/;
/** What COMMIT answers when it rolled back instead: a deferred constraint or trigger, or a conflict. */
const ROLLED_BACK = /^(22|23|42|P0|40001|40P01)/;
const CANCELLED = '57014';

export const refuse = (code: ReasonCode, why: string) => refused(code, `${why} Nothing was changed.`);

const sqlStateOf = (error: Error): string | undefined =>
  error instanceof pg.DatabaseError ? /^[\dA-Z]{5}$/.exec(error.code ?? '')?.[0] : undefined;

/** What a failure means. Until COMMIT is sent, closing the connection undoes everything. */
export function judgeError(error: Error, phase: Phase, call: ConnectorCall): CallResult {
  const state = sqlStateOf(error);
  if (phase === 'connecting') {
    // The server's words are left out, because they quote the role, which can be part of the secret.
    return state === undefined || TRANSIENT.test(state)
      ? unreached(error)
      : refuse('downstream_rejected', `The database refused the sign-in with SQLSTATE ${state}.`);
  }
  if (phase === 'committing' && !ROLLED_BACK.test(state ?? '')) {
    const message = `COMMIT was sent, but the database did not confirm it: ${causeOf(error)}.`;
    return doubtful('response_lost', message);
  }
  if (error instanceof DuplicateColumn)
    return refuse('downstream_rejected', "Two of the query's columns have the same name.");
  if (state === undefined)
    return refuse('downstream_unavailable', `The database did not finish the query: ${causeOf(error)}.`);
  if (state === CANCELLED)
    return refuse('downstream_unavailable', 'The query took too long, or was cancelled.');
  return {
    ...refuse(
      TRANSIENT.test(state) ? 'downstream_unavailable' : 'downstream_rejected',
      `The database refused the query with SQLSTATE ${state}. The result has its answer.`,
    ),
    // The error's `detail` is left out, because it quotes rows that the caller may have no right to see.
    result: resultOf({ code: state, message: error.message }, call),
  };
}
