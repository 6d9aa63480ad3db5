import { expect, it } from '@jest/globals';
import { Destination } from './destinations.js';
import { validate } from '../base/invalid-input.js';
import { BaseUrl } from '../base/primitives.js';

it.each(['\0', '\u001b'])('an address may hold any letter, but not %j', (control) => {
  for (const schema of [BaseUrl, Destination]) {
    expect(validate(schema, 'https://shop.example/café')).toBe('https://shop.example/café');
    expect(() => validate(schema, `https://shop.example/a${control}b`)).toThrow('control characters');
  }
});
