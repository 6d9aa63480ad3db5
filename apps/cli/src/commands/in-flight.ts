import { poll, WritError } from '#client';
import { messageOf, type Revocation, type RevocationStatus, type StopStatus } from '#contracts';
import { server } from './server.js';

/**
 * Waits until the list of effects in flight is final. If it times out, the error says that the change holds all the same.
 * @param command the command whose `show` prints the list later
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

/**
 * `whenSettled`, for a withdrawal or a disconnection. Another service made that revocation, so `grants` answers 404
 * until it has read it from the authority log.
 */
export const settlementOf = (noun: string, { id }: Revocation): Promise<RevocationStatus> =>
  whenSettled({ noun, command: 'revocations', id }, () =>
    server()
      .revocation(id)
      .catch((error: unknown) => {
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
