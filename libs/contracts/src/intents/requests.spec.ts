import { describe, expect, it } from '@jest/globals';
import { IntentRequest, Permissions, PublicJwk, validate } from '#contracts';
import { aSignedIntent, may, workloadKey } from '../../../../test/support/fixtures.js';

const event = JSON.parse(aSignedIntent().payload);

describe("a workload's request", () => {
  it('may carry CloudEvents extensions, and a time with an offset', () => {
    const extended = { ...event, time: '2030-01-31T21:00:00.123456+11:00', partitionkey: 'a', sequence: 1 };
    expect(validate(IntentRequest, extended)).toEqual(extended);
  });

  it.each(['principal', 'tenant', 'category'])('cannot name its own %s', (field) => {
    const data = { ...event.data, [field]: 'x' };
    expect(() => validate(IntentRequest, { ...event, data })).toThrow(`unknown field data.${field}`);
  });

  it.each([
    [{ id: undefined }, 'id: is required'],
    [{ id: 'a\0' }, 'id: '],
    [{ time: '2030-02-30T10:00:00Z' }, 'time: '],
    [{ type: 'writ.preview.v1' }, 'type: '],
    [{ arguments: {} }, 'unknown field arguments'],
  ])('is refused with %j', (fields, cause) => {
    expect(() => validate(IntentRequest, { ...event, ...fields })).toThrow(cause);
  });
});

it.each(['*', 'order:', '*:1', 'order:a//b', 'order:**/a', 'order:a/**/b'])(
  '%s is not a pattern',
  (pattern) => {
    expect(() => validate(Permissions, may(pattern))).toThrow('[0].resources[0]');
  },
);

it('refuses a private key where the public one belongs', () => {
  expect(() => validate(PublicJwk, workloadKey)).toThrow(/^d: is the private key/);
});
