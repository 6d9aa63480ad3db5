import type { GrantStatus } from '#contracts';
import { Text } from '../parts/text.js';

/** A grant that is suspended or has not started may yet work, so it is still worth revoking. */
export const isRevocable = ({ status }: GrantStatus): boolean => status !== 'revoked' && status !== 'expired';

/** The server's reason, without the advice that it gives to an agent. */
export const WhyNot = ({ reason }: Pick<GrantStatus, 'reason'>) =>
  reason && (
    <p className="soft">
      <Text>{reason.message.replace(' Ask the user to start a new task.', '')}</Text>
    </p>
  );
