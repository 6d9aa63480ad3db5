import type { State, Status } from '#contracts';

const MOVES: Record<State, readonly State[]> = {
  proposed: ['normalized', 'denied'],
  normalized: ['policy_checked', 'denied'],
  // Straight to approved when a consent answers.
  policy_checked: ['awaiting_approval', 'approved', 'revalidated', 'denied'],
  awaiting_approval: ['approved', 'denied'],
  approved: ['revalidated', 'denied'],
  revalidated: ['dispatching', 'denied'],
  // Back to revalidated when an attempt is known to have had no effect.
  dispatching: ['succeeded', 'failed', 'unknown', 'revalidated'],
  unknown: ['succeeded', 'failed'],
  succeeded: [],
  failed: [],
  denied: [],
};

/** Whether legal moves lead from one state to the other. Services hear of moves out of order, and miss some. */
export function canReach(from: State, to: State): boolean {
  const reached = new Set(MOVES[from]);
  for (const state of reached) for (const next of MOVES[state]) reached.add(next);
  return reached.has(to);
}

export const hasEnded = (state: State): state is Status =>
  state === 'succeeded' || state === 'failed' || state === 'denied' || state === 'unknown';
