import type { Ajv } from 'ajv';

/** A number as its digits and the power of ten that scales them: 19.99 is 1999 and -2. */
function decimalOf(literal: string): { digits: bigint; power: number } {
  const [mantissa = '', exponent = '0'] = literal.split('e');
  const [whole = '', fraction = ''] = mantissa.split('.');
  return { digits: BigInt(whole + fraction), power: Number(exponent) - fraction.length };
}

function isMultiple(literal: string, of: number): boolean {
  const [value, divisor] = [decimalOf(literal), decimalOf(String(of))];
  const scaled = ({ digits, power }: typeof value): bigint =>
    digits * 10n ** BigInt(power - Math.min(value.power, divisor.power));
  return of > 0 && scaled(value) % scaled(divisor) === 0n;
}

const isInt64 = (literal: string): boolean =>
  /^-?\d+$/.test(literal) && BigInt.asIntN(64, BigInt(literal)) === BigInt(literal);

/**
 * Replaces the two checks that need a number's exact digits. Ajv's own use floating point, in which 19.99 is no
 * multiple of 0.01, and accept any integer as an int64.
 * @param literalOf the digits of a number that the validator meets
 */
export const withExactKeywords = (ajv: Ajv, literalOf: (value: number) => string): Ajv =>
  ajv
    .addFormat('int64', { type: 'number', validate: (value: number) => isInt64(literalOf(value)) })
    .removeKeyword('multipleOf')
    .addKeyword({
      keyword: 'multipleOf',
      type: 'number',
      schemaType: 'number',
      errors: false,
      error: { message: ({ schema }) => `must be multiple of ${String(schema)}` },
      validate: (of: number, value: number) => isMultiple(literalOf(value), of),
    });
