import type { z } from 'zod';
import { InvalidInput, orInvalid, parseOwnJson, validate, type Service, type Signed } from '#contracts';
import { digestJson, type Keyring } from '#crypto';

export function demand(holds: boolean, fault: string): asserts holds {
  if (!holds) throw new InvalidInput(fault);
}

/** A value with no canonical form was never sealed. That is a fault of one entry, and must not end the verification. */
export function digestOf(value: unknown): string | undefined {
  try {
    return digestJson(value);
  } catch {
    return undefined;
  }
}

/**
 * Like `validate`, but passes a code or a member that a later release has added, so that its evidence can be verified.
 * @throws InvalidInput
 */
export function validateOpenly<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const { data, error } = schema.safeParse(value);
  const isLater = error?.issues.every(({ code }) => code === 'invalid_value' || code === 'unrecognized_keys');
  return data ?? (isLater ? (value as Value) : validate(schema, value));
}

/** @throws InvalidInput */
export function readGenuine<Value>(
  schema: z.ZodType<Value>,
  { payload, signature }: Signed,
  mayBeBy: (signer: Service, value: Value) => boolean,
  what: string,
  keyring: Keyring,
): Value {
  const signer = orInvalid(() => keyring.signerOf(payload, signature));
  if (signer instanceof InvalidInput) throw new InvalidInput(`its ${what} is not genuine: ${signer.message}`);
  const value = validateOpenly(schema, parseOwnJson(payload));
  demand(mayBeBy(signer, value), `its ${what} is not genuine: the wrong service signed it`);
  return value;
}
