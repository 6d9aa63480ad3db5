import { useEffect } from 'react';
import type { RevocationRequest } from '#contracts';
import { call, useResource } from '../api.js';
import { Ask } from './dialog.js';
import { Field } from './fields.js';
import { markGood, tell } from './notices.js';
import { Failure } from './states.js';
import { Lines } from './text.js';

/** Lists the calls that were already in flight when a revocation took effect. */
function InFlight({ id, subject }: { id: string; subject: string }) {
  const status = useResource('GET /v1/revocations/{id}', { id }, ({ settled }) => !settled);
  const { settled = false, inFlight = [] } = status.data ?? {};
  const isClear = settled && inFlight.length === 0;
  useEffect(() => {
    if (isClear) markGood(subject);
  }, [isClear, subject]);
  return (
    <>
      <div role="status" className={`note ${inFlight.length > 0 ? 'warn' : 'good'}`}>
        <p>
          <strong>Stopped.</strong>{' '}
          {!settled
            ? 'Finding out what was in flight…'
            : isClear
              ? 'Nothing was in flight.'
              : 'These calls were in flight, and may still take effect:'}
        </p>
        {inFlight.length > 0 && (
          <Lines>{inFlight.map(({ tool, requestId }) => `${tool}, request ${requestId}`)}</Lines>
        )}
      </div>
      {!settled && <Failure error={status.error} retry={status.refetch} />}
    </>
  );
}

interface Props {
  action: string;
  title: string;
  /** What to revoke, or the route that withdraws it. */
  target:
    | Omit<RevocationRequest, 'reason'>
    | { route: `DELETE /v1/${'consents' | 'plans' | 'connections'}/{id}`; id: string };
  children: string;
}

export function Revoke({ action, title, target, children }: Props) {
  const subject = { id: JSON.stringify(target), title };
  async function run({ reason = 'Stopped from the console.' }): Promise<void> {
    const { id } = await ('route' in target
      ? call(target.route, { id: target.id, query: { reason } })
      : call('POST /v1/revocations', { body: { ...target, reason } }));
    tell(subject, <InFlight id={id} subject={subject.id} />);
  }
  return (
    <Ask {...subject} action={action} danger run={run}>
      <p>{children}</p>
      <Field label="Reason, for the audit" name="reason" />
    </Ask>
  );
}
