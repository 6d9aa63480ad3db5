import { CapacityEnvironment } from '#config';
import { validate } from '#contracts';
import { RateLimiter } from './rate-limiter.js';

const limiter = (WRIT_INTENT_RATE) =>
  new RateLimiter(validate(CapacityEnvironment, { WRIT_INTENT_RATE }).WRIT_INTENT_RATE, 'intents');
const passed = (rate, key, now, tries = 10) =>
  Array.from({ length: tries }, () => rate.take(key, now)).filter((refusal) => !refusal).length;

test('lets a burst through, fills again evenly, and saves up no more than a burst', () => {
  const rate = limiter('4/8s');
  expect([0, 1999, 2000, 6000, 1e9].map((now) => passed(rate, 'a', now))).toEqual([4, 0, 1, 2, 4]);
  expect(passed(rate, 'b', 1e9)).toBe(4);
});

test('says when the next request will pass', () => {
  const rate = limiter('1/1m');
  rate.take('a', 0);
  expect(rate.take('a', 15_500)).toMatchObject({ status: 429, headers: { 'retry-after': '45' } });
  expect(rate.take('a', 60_500)).toBeUndefined();
});

test('by default, one replica takes 5,000 intents a second without end', () => {
  const rate = limiter(undefined);
  for (let second = 0; second < 60; second++) expect(passed(rate, 'a', second * 1000, 5000)).toBe(5000);
});

test.each([
  ['WRIT_INTENT_RATE', '100'],
  ['WRIT_REQUEST_RATE', '0/1s'],
  ['WRIT_REQUEST_RATE', '5/0s'],
  ['WRIT_MAX_GRANTS_PER_TASK', ''],
  ['WRIT_MAX_PARKED_PER_CONNECTOR', 'many'],
  ['WRIT_BODY_MEMORY_MIB', '24'],
])('%s=%s is refused by name', (name, value) => {
  expect(() => validate(CapacityEnvironment, { [name]: value })).toThrow(name);
});
