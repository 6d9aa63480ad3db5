import { expect, it } from '@jest/globals';
import { isWithin } from './destinations.js';

it.each([
  ['https://shop.example/v2', true],
  ['https://SHOP.example:443/v2/orders?a=b', true],
  ['https://shop.example/v22', false],
  ['https://shop.example/', false],
  ['https://shop.example/v2/../admin', false],
  ['https://shop.example/v2/%2e%2e/admin', false],
  ['https://shop.example/v2\\..\\admin', false],
  ['http://shop.example/v2', false],
  ['https://shop.example:8443/v2', false],
  ['https://shop.example.other.example/v2', false],
  ['https://shop.example@other.example/v2', false],
])('%s lies within https://shop.example/v2: %s', (url, expected) => {
  expect(isWithin('https://shop.example/v2', url)).toBe(expected);
  expect(isWithin('https://shop.example/v2/', url)).toBe(expected);
});
