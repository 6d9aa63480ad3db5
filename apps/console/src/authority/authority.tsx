import { Link } from 'wouter';
import type { ConnectionItem, ConsentItem, Grant } from '#contracts';
import { path, useList } from '../api.js';
import { Revoke } from '../parts/revoke.js';
import { Card, Title } from '../parts/states.js';
import { ListTable, type Columns } from '../parts/table.js';
import { Badge, describePermissions, Lines, moneyOf, Text, When } from '../parts/text.js';
import { session } from '../session.js';
import { useLife } from './life.js';

function Tasks() {
  const lifeOf = useLife();
  const columns: Columns<Grant> = {
    Task: ({ task, purpose }) => (
      <Link href={path`/tasks/${task}`}>
        <Text>{purpose}</Text>
      </Link>
    ),
    Agent: ({ actor, principal }) => (principal === session.me?.user ? actor : `${actor}, for ${principal}`),
    May: ({ permissions }) => <Lines>{describePermissions(permissions)}</Lines>,
    Until: ({ expiresAt }) => <When at={expiresAt} />,
    Status: (grant) =>
      lifeOf(grant) !== 'active' ? (
        <Badge of={lifeOf(grant)} />
      ) : (
        <Revoke action="Revoke" title={`Revoke "${grant.purpose}"`} target={{ kind: 'task', id: grant.task }}>
          The task and all its delegates stop for good.
        </Revoke>
      ),
  };
  return (
    <ListTable
      list={useList<Grant>('/v1/tasks')}
      columns={columns}
      keyOf={({ id }) => id}
      empty="No agent has had a task from you."
    />
  );
}

const spentOf = ({ spent, limits: { calls, each, spend = [] } }: ConsentItem): string[] => [
  `${spent.calls}${calls === undefined ? '' : ` of ${calls}`} calls`,
  ...spend.map(
    (cap) =>
      `${spent.spend.find(({ currency }) => currency === cap.currency)?.amount ?? 0} of ${moneyOf(cap)}`,
  ),
  ...(each ? [`at most ${moneyOf(each)} each`] : []),
];

const CONSENTS: Columns<ConsentItem> = {
  For: ({ agent, task = '' }) => agent ?? <Link href={path`/tasks/${task}`}>A task's plan</Link>,
  Allows: ({ tools, resources, unlimitedTools }) => (
    <Lines>
      {[
        `${tools.map(({ name }) => name).join(', ')} on ${resources.join(', ')}`,
        ...unlimitedTools.map(
          (name) => `You are still asked about ${name}, since this sets no limit on its money.`,
        ),
      ]}
    </Lines>
  ),
  Spent: (consent) => <Lines>{spentOf(consent)}</Lines>,
  Until: ({ expiresAt }) => <When at={expiresAt} />,
  Status: ({ id, kind, status, agent, tools }) =>
    status !== 'active' && status !== 'used_up' ? (
      <Badge of={status} />
    ) : (
      <Revoke
        action="Withdraw"
        title={`Withdraw ${agent === undefined ? 'the plan' : `the consent to ${agent}`} for ${tools.map(({ name }) => name).join(', ')}`}
        target={kind === 'plan' ? path`/v1/plans/${id}` : path`/v1/consents/${id}`}
      >
        Calls that it has answered and that were not yet sent stop. From now on you are asked again.
      </Revoke>
    ),
};

const CONNECTIONS: Columns<ConnectionItem> = {
  Account: ({ connector, user }) => `${connector}, as ${user}`,
  At: ({ issuer }) => issuer,
  Scopes: ({ scopes }) => scopes.join(', '),
  Since: ({ connectedAt }) => <When at={connectedAt} />,
  Status: ({ id, connector, status }) =>
    status === 'disconnected' ? (
      <Badge of={status} />
    ) : (
      <Revoke action="Disconnect" title={`Disconnect ${connector}`} target={path`/v1/connections/${id}`}>
        Agents can no longer use this account, and its tokens are revoked.
      </Revoke>
    ),
};

export function Authority() {
  const consents = useList<ConsentItem>('/v1/consents');
  const connections = useList<ConnectionItem>('/v1/connections');
  return (
    <>
      <Title>My authority</Title>
      <Card title="Tasks">
        <Tasks />
      </Card>
      <Card title="Consents and plans">
        <ListTable
          list={consents}
          columns={CONSENTS}
          keyOf={({ id }) => id}
          empty="You have allowed nothing in advance."
        />
      </Card>
      <Card title="Connected accounts">
        <ListTable
          list={connections}
          columns={CONNECTIONS}
          keyOf={({ id }) => id}
          empty="You have connected no account."
        />
      </Card>
    </>
  );
}
