import { poll, WritError, type WritClient } from '#client';
import { messageOf, type RevocationStatus, type StopStatus } from '#contracts';

/**
 * Waits for the list of effects in flight. If none comes, the error says that the change holds all the same.
 * @param command the one whose `show` has the list later
 */
export const whenSettled = <Status extends { settled: boolean }>(
  { noun, command, id }: { noun: string; command: 'revocations' | 'stops'; id: string },
  read: () => Promise<Status | undefined>,
): Promise<Status> =>
  poll('the list of effects in flight', async () => {
    const status = await read();
    return status?.settled === true && status;
  }).catch((error: unknown) => {
    throw new Error(`The ${noun} is in force. ${messageOf(error)} See: writ ${command} show ${id}`);
  });

/** For a revocation that another service made. Grants learns of it from the authority log, and so may not know it at first. */
export const settlementOf = (writ: WritClient, noun: string, id: string): Promise<RevocationStatus> =>
  whenSettled({ noun, command: 'revocations', id }, () =>
    writ.revocation(id).catch((error: unknown) => {
      if (error instanceof WritError && error.status === 404) return undefined;
      throw error;
    }),
  );

export function describeInFlight({ inFlight, settled }: RevocationStatus | StopStatus): string[] {
  if (inFlight.length === 0) return [settled ? 'nothing' : 'not known yet'];
  return inFlight.map(({ tool, requestId, intentId }) => `${tool}, request ${requestId}, intent ${intentId}`);
}

export const describeInFlightBriefly = ({ inFlight }: RevocationStatus): string[] =>
  inFlight.length > 0 ? inFlight.map(({ tool, requestId }) => `${tool}, request ${requestId}`) : ['nothing'];
