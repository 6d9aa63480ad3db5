import { groupBy } from '#async';
import type { Effect, JsonObject, Reason, Recipient, Result } from '#contracts';
import { mapTexts } from './normalize.js';
import { domainOf, resourceOfRecipient } from './recipients.js';
import { toSegment } from './resources.js';

// Only people, such as the approver, may see a group's members. A workload learns the group's address and their count.

const membersByGroup = ({ recipients = [] }: Effect): Map<string, Recipient[]> =>
  groupBy(
    recipients.filter(({ via }) => via !== ''),
    ({ via }) => via,
  );

/** How a message for the workload names one of the effect's resources. */
export function describeResource(resource: string, effect: Effect): string {
  const isNamed = (member: Recipient): boolean =>
    resource === resourceOfRecipient(member) || resource.includes(toSegment(member.address));
  const [group, members] = [...membersByGroup(effect)].find(([, each]) => each.some(isNamed)) ?? [];
  return members
    ? `every member of the group ${group ?? ''} (${members.length} ${members.length === 1 ? 'recipient' : 'recipients'})`
    : resource;
}

const escaped = (address: string): string =>
  address.replace(/[^\w@]/g, '\\$&').replace('@', () => '(?:@|%40)');

/** Gives each member that a text names a label like `team@acme.example (2 of 3)`. Undefined if there is no group. */
function labellerOf(effect: Effect): ((text: string) => string) | undefined {
  const labels = new Map(
    [...membersByGroup(effect)].flatMap(([group, members]) =>
      members.map(({ address }, index) => [address, `${group} (${index + 1} of ${members.length})`] as const),
    ),
  );
  if (labels.size === 0) return undefined;

  // A whole address, which may follow an escape like %20 or \n: ann@a.example is not in joann@a.example.org.
  const member = new RegExp(
    String.raw`(?<=^|[^\w.+-]|%[\da-f]{2}|\\[nrt]|\\u[\da-f]{4})(?:${[...labels.keys()].map(escaped).join('|')})(?!\.?[a-z\d-])`,
    'gi',
  );
  return (text) => text.replace(member, (found) => labels.get(found.toLowerCase().replace('%40', '@')) ?? '');
}

/** Replaces group members' addresses in a reply, because a downstream often repeats whom it sent to. */
export function hideMembers(
  effect: Effect | undefined,
  reason: Reason,
  result: Result | undefined,
): { reason: Reason; result: Result | undefined } {
  const label = effect && labellerOf(effect);
  if (!label) return { reason, result };
  return {
    reason: { ...reason, message: label(reason.message) },
    result: result && (mapTexts(result, label, label) as Result),
  };
}

/** A held effect without its groups' members, for a program to read. It uses no bundle, which may have changed. */
export function withoutMembers(effect: Effect): Effect {
  const label = labellerOf(effect);
  if (!label) return effect;
  const { recipients = [], groups = [] } = effect;
  const byGroup = membersByGroup(effect);
  const named = [
    ...recipients.filter(({ via }) => via === ''),
    ...[...byGroup].map(([address, members]) => ({
      address,
      domain: domainOf(address),
      external: members.some(({ external }) => external),
      via: '',
      count: members.length,
    })),
  ];
  const addressed = new Set(recipients.map(resourceOfRecipient));
  return {
    ...effect,
    arguments: mapTexts(effect.arguments, label) as JsonObject,
    resources: [
      ...effect.resources.filter((resource) => !addressed.has(resource)).map(label),
      ...named.map(resourceOfRecipient),
    ],
    recipients: named,
    groups: groups.filter(({ address }) => byGroup.has(address)),
  };
}
