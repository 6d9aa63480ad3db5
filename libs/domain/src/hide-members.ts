import { groupBy } from '#async';
import type { Effect, Json, Reason, Recipient, Result } from '#contracts';
import { mapTexts } from './normalize.js';
import { resourceOfRecipient } from './recipients.js';
import { toSegment } from './resources.js';

// Who is in a group is the tenant's to know, and the approver's. A workload learns its address and a count.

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

/** A downstream often repeats whom it sent to. Each member becomes a label like `team@acme.example (2 of 3)`. */
export function hideMembers(
  effect: Effect | undefined,
  reason: Reason,
  result: Result | undefined,
): { reason: Reason; result: Result | undefined } {
  const labels = new Map(
    [...(effect ? membersByGroup(effect) : [])].flatMap(([group, members]) =>
      members.map(({ address }, index) => [address, `${group} (${index + 1} of ${members.length})`] as const),
    ),
  );
  if (labels.size === 0) return { reason, result };

  // A whole address, which may follow an escape like %20 or \n: ann@a.example is not in joann@a.example.org.
  const member = new RegExp(
    String.raw`(?<=^|[^\w.+-]|%[\da-f]{2}|\\[nrt]|\\u[\da-f]{4})(?:${[...labels.keys()].map(escaped).join('|')})(?!\.?[a-z\d-])`,
    'gi',
  );
  const hide = (text: string): string =>
    text.replace(member, (found) => labels.get(found.toLowerCase().replace('%40', '@')) ?? '');
  return {
    reason: { ...reason, message: hide(reason.message) },
    result: result && (mapTexts(result as Json, hide, hide) as Result),
  };
}
