import { randomUUID } from 'node:crypto';
import { InvalidInput } from './invalid-input.js';

/**
 * A JSON number in a call's arguments that a double would round, such as a 64-bit id.
 * RFC 8785 has no such numbers, so wherever it is digested, stored or shown, it is the text of its digits.
 */
export class LargeInteger {
  constructor(readonly digits: string) {}

  toJSON(): string {
    return this.digits;
  }

  toString(): string {
    return this.digits;
  }
}

/** 40 digits hold any 128-bit integer. */
export const isLargeInteger = (text: string): boolean =>
  /^-?[1-9]\d{15,39}$/.test(text) && !Number.isSafeInteger(Number(text));

/**
 * Like `JSON.stringify`, but a large integer or a `bigint` is written as a number.
 * @throws InvalidInput for a double that has already lost digits, and would pass for an exact integer
 */
export function stringifyExactly(value: unknown): string {
  // Made after the value was, so that no text in it can hold the mark.
  const mark = randomUUID();
  const text = JSON.stringify(value, function (this: Record<string, unknown>, key, member: unknown) {
    if (typeof member === 'number' && (Number.isNaN(member) || Math.abs(member) > Number.MAX_SAFE_INTEGER))
      throw new InvalidInput(`${key}: this number cannot be kept exactly; send it as a string`);
    const own = this[key];
    return own instanceof LargeInteger || typeof own === 'bigint' ? mark + own.toString() + mark : member;
  });
  return text.replaceAll(`"${mark}`, '').replaceAll(`${mark}"`, '');
}
