import { Link } from 'wouter';
import type { Agent, Alert, DeadLetter, IntentItem } from '#contracts';
import { path, useList } from '../api.js';
import { Revoke } from '../parts/revoke.js';
import { Card, Title } from '../parts/states.js';
import { ListCard, ListTable, type Columns } from '../parts/table.js';
import { Badge, Code, Text, When, words } from '../parts/text.js';
import { session } from '../session.js';
import { Bundles } from './bundles.js';
import { Reconcile } from './reconcile.js';

const Call = ({ intentId, tool = 'a call' }: { intentId: string; tool?: string | undefined }) =>
  session.has('auditor', 'auditor-sensitive') ? (
    <Link href={path`/audit/${intentId}`}>
      <Text>{tool}</Text>
    </Link>
  ) : (
    <Text>{tool}</Text>
  );

const UNKNOWN: Columns<IntentItem> = {
  Since: ({ createdAt }) => <When at={createdAt} />,
  Call: (item) => <Call {...item} />,
  For: ({ principal }) => principal,
  Request: ({ requestId }) => <Code>{requestId}</Code>,
  Action: (item) => <Reconcile {...item} />,
};

const ALERTS: Columns<Alert> = {
  When: ({ at }) => <When at={at} />,
  Reason: ({ reason }) => <strong>{words(reason.code)}</strong>,
  Call: ({ intentId, tool }) => intentId && <Call {...{ intentId, tool }} />,
  By: ({ actor, principal = '' }) => actor && `${actor}, for ${principal}`,
  Detail: ({ reason }) => reason.message,
};

const DEAD_LETTERS: Columns<DeadLetter> = {
  When: ({ at }) => <When at={at} />,
  Record: ({ topic, partition, offset }) => <Code>{`${topic}/${partition}/${offset}`}</Code>,
  Cause: ({ reason }) => reason.message,
};

const AGENTS: Columns<Agent> = {
  Agent: ({ id }) => id,
  Owner: ({ owner }) => owner,
  Status: ({ id, active }) =>
    !active ? (
      <Badge of="stopped" />
    ) : (
      <Revoke action="Stop" title={`Stop ${id}`} target={{ kind: 'agent', id }}>
        All its grants end for good, and it gets no new one until an administrator enables it.
      </Revoke>
    ),
};

function ForOperators() {
  const unknown = useList('GET /v1/intents', { state: 'unknown' }, { live: true });
  const alerts = useList('GET /v1/audit/alerts', { limit: 10 });
  const letters = useList('GET /v1/audit/dead-letters', { limit: 10 });
  return (
    <>
      <Card title="Unknown outcomes">
        <ListTable
          list={unknown}
          columns={UNKNOWN}
          keyOf={({ intentId }) => intentId}
          empty="Every outcome is known."
        />
      </Card>
      <ListCard title="Alerts" list={alerts} columns={ALERTS} empty="No alerts." />
      <Card title="Dead letters">
        <ListTable
          list={letters}
          columns={DEAD_LETTERS}
          keyOf={({ topic, partition, offset }) => [topic, partition, offset].join()}
          empty="No record was refused."
        />
      </Card>
    </>
  );
}

const Agents = () => (
  <ListCard
    title="Agents"
    list={useList('GET /v1/agents')}
    columns={AGENTS}
    empty="No agent is registered."
  />
);

export const Operations = () => (
  <>
    <Title>Operations</Title>
    {session.has('operator') && <ForOperators />}
    {session.has('admin') && <Agents />}
    {session.has('policy-admin') && (
      <Card title="Bundle history">
        <Bundles />
      </Card>
    )}
  </>
);
