import { z } from 'zod';
import { InvalidInput, validate } from './invalid-input.js';

const Lists = z.array(z.object({ names: z.array(z.string().min(1)) }));

test('names all the faults of a small value, and the first of a large one', () => {
  expect(() => validate(Lists, [{}, {}])).toThrow(/^\[0].names: is required; \[1].names: is required$/);
  expect(() => validate(Lists, Array(30_000).fill({}))).toThrow(/^\[0].names: is required$/);
});

test('more faults than fit on the stack are still bad input', () => {
  expect(() => validate(Lists, [{ names: Array(200_000).fill('') }])).toThrow(InvalidInput);
});
