import { expect, it } from '@jest/globals';
import { reason } from '#contracts';
import { assess, effectForWorkload, hideMembers, withoutMembers } from '#domain';
import { aChange, anIntent, aSituation, derived } from '../../../../test/support/fixtures.js';

const group = (address, members) =>
  aChange('group', { address, revision: 1, members, freezable: true }, { id: address });
const world = {
  tool: { recipients: ['note'], resources: ['mailbox:{note}'] },
  changes: [
    group('team@a.example', ['ann@a.example', 'desk@a.example']),
    group('desk@a.example', ['bo+b@b.example']),
  ],
};
const args = { note: ['Team@a.example', 'ann@a.example'] };
const { effect } = derived(args, world);

it('an effect shows its workload only what the call named, and how many a group has', () => {
  const shown = effectForWorkload(effect, args, aSituation(world).authority);
  expect(shown).toMatchObject({
    arguments: { note: ['team@a.example', 'ann@a.example'] },
    recipients: [
      { address: 'team@a.example', count: 2, external: true },
      { address: 'ann@a.example', via: '' },
    ],
    groups: [{ address: 'team@a.example' }],
  });
  expect(JSON.stringify(shown)).not.toMatch(/desk|b\.example/);
});

it("a denial names the group where a member fills one of the tool's own resources", () => {
  expect(assess(anIntent({ arguments: args }), aSituation(world)).reason.message).toContain(
    'on every member of the group team@a.example (2 recipients).',
  );
});

it('an answer has a label for each whole address of a member, in any spelling', () => {
  const [first, second] = [1, 2].map((number) => `team@a.example (${number} of 2)`);
  const others = 'joann@a.example, j.ann@a.example, ann@a.example.org';
  const body = { 'ann@a.example': ['<Bo+B@b.example>.', 'to=%20ann%40a.example', others] };
  const result = { body, trust: 'trusted', truncated: false };
  expect(hideMembers(effect, reason('completed', 'Not ann@a.example.'), result)).toEqual({
    reason: reason('completed', `Not ${first}.`),
    result: { ...result, body: { [first]: [`<${second}>.`, `to=%20${first}`, others] } },
  });
});

it('a held effect loses its members without the bundle', () => {
  const shown = withoutMembers(effect);
  expect(shown.recipients).toMatchObject([{ address: 'team@a.example', count: 2 }]);
  expect(JSON.stringify(shown)).not.toMatch(/ann\b|desk|b\.example/);
});
