import { describe, expect, it } from '@jest/globals';
import { toTime } from '#contracts';
import { assess, brokenSeparation } from '#domain';
import {
  aGrant,
  anAgent,
  anIntent,
  aSituation,
  aUser,
  CONNECTOR,
  may,
  NOW,
  uuid,
} from '../../../../test/support/fixtures.js';

const ruling = (world) => assess(anIntent(), aSituation(world));
const task = (terms, world = {}) => ({ grants: [aGrant(terms)], ...world });
const delegated = (terms, agent = {}) => ({
  agents: [anAgent({ delegatesTo: ['helper'] }), anAgent({ id: 'helper', ...agent })],
  grants: [aGrant(), aGrant({ id: uuid(2), parent: uuid(1), actor: 'helper', ...terms })],
});
const NONE = { permissions: may('order:other') };
const hours = (fields = {}) => ({
  conditions: { hours: { timeZone: 'UTC', from: '11:00', to: '12:00', ...fields } },
});

describe('a denial names the layer that falls short', () => {
  it.each([
    ['The user alice does not hold orders on order:o-1.', 'user', 'alice', { users: [aUser(NONE)] }],
    ['The agent helper does not hold orders on order:o-1.', 'agent', 'helper', delegated({}, NONE)],
    ['The delegation to helper does not hold orders on order:o-1.', 'delegation', uuid(2), delegated(NONE)],
    ['The task does not hold orders on order:o-1.', 'task', uuid(2), delegated({ ...NONE, task: uuid(2) })],
    ...[
      [
        'A schedule calls nothing itself: start a run of it.',
        task({ schedule: { every: '1h', runFor: '1m' } }),
      ],
      [
        'The task allows at most read, and this is write.',
        task({ maxEffect: 'read' }, { tool: { category: 'write' } }),
      ],
      [
        'The task allows at most write, and this is high_impact.',
        task({ maxEffect: 'write' }, { tool: { category: 'delete' } }),
      ],
      ['The task does not list the audience shop.', task({ audiences: ['bank'] })],
      [
        'The task does not list the data label pii.',
        task({ conditions: { labels: ['open'] } }, { tool: { label: 'pii' } }),
      ],
      ['The task is limited by region, and orders.call has none.', task({ conditions: { regions: ['eu'] } })],
      [
        'The task is limited by environment, and orders.call has none.',
        task({ conditions: { environments: ['test'] } }),
      ],
      ['The task holds only from 11:00 to 12:00 in UTC.', task(hours())],
      ['The task holds only from 11:00 to 12:00 on mon, tue in UTC.', task(hours({ days: ['mon', 'tue'] }))],
      ['The task holds only from 11:00 to 12:00 on no day in UTC.', task(hours({ days: [] }))],
    ].map(([message, world]) => [message, 'task', uuid(1), world]),
  ])('%s', (message, layer, name, world) => {
    expect(ruling(world)).toMatchObject({
      reason: { code: 'outside_authority', message: `${message} An approval cannot add this right.` },
      decidedBy: { layer, name },
    });
  });

  it('and says when a grant starts', () => {
    const startsAt = toTime(NOW + 1);
    expect(ruling(task({ startsAt })).reason.message).toBe(
      `The task starts at ${startsAt}. Send it then, under a new request id.`,
    );
  });
});

it.each([
  ['at its level', task({ maxEffect: 'read' })],
  ['at its level', task({ maxEffect: 'write' }, { tool: { category: 'write' } })],
  ['in its hours', task(hours({ from: '10:00', days: ['wed', 'thu'] }))],
  [
    "for the connector's audience",
    task({ audiences: ['till'] }, { bundle: { connectors: [{ ...CONNECTOR, audience: 'till' }] } }),
  ],
])('a task allows a call %s (%#)', (_, world) => {
  expect(ruling(world)).toMatchObject({
    verdict: 'allow',
    reason: { code: 'allowed', message: 'The call is within authority.' },
    decidedBy: { layer: 'intersection' },
  });
});

describe('a separation', () => {
  const holding = (...scopes) => [{ scopes, resources: ['order:*'] }];
  const apart = (id, ...scopes) => ({ id, scopes });
  const under = (scopes, ...separations) =>
    ruling({ agents: [anAgent({ permissions: holding(...scopes) })], bundle: { separations } });

  it('names the scopes that an agent holds together', () => {
    const separations = [apart('other', 'audits', 'pay'), apart('four-eyes', 'orders', 'hire', 'audits')];
    expect(under(['orders', 'audits', 'pay'], ...separations)).toMatchObject({
      reason: {
        message: 'The agent bot holds orders and audits, which four-eyes keeps apart. Ask an administrator.',
      },
      decidedBy: { layer: 'separation', name: 'four-eyes' },
    });
  });

  it('leaves alone a scope that it does not name', () => {
    expect(under(['orders', 'audits', 'pay'], apart('other', 'audits', 'pay')).verdict).toBe('allow');
  });

  it('counts neither a scope on no resource, nor one scope twice', () => {
    const permissions = [...holding('orders'), { scopes: ['audits'], resources: [] }];
    expect(brokenSeparation(permissions, [apart('a', 'orders', 'audits', 'orders')])).toBeUndefined();
  });
});
