import type { z } from 'zod';
import { LIMITS } from './limits.js';
import { clip } from './well-formed.js';

/** Input that its sender must correct. The message names the cause and never quotes a value. */
export class InvalidInput extends Error {
  override readonly name = 'InvalidInput';
}

/** Something wrong in a document. */
export interface Fault {
  path: (string | number)[];
  message: string;
  /** Where it is in the text, if the path cannot say. */
  offset?: number | undefined;
}

/** A text that is not the JSON or YAML it should be. */
export class Unreadable extends InvalidInput {
  constructor(
    message: string,
    readonly faults: Fault[],
  ) {
    super(message);
  }
}

export const describePath = (path: readonly PropertyKey[]): string =>
  path
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${clip(String(step), 100)}`))
    .join('')
    .replace(/^\./, '');

function describeIssue(issue: z.core.$ZodIssue): string {
  if (issue.code === 'unrecognized_keys') {
    const fields = issue.keys.slice(0, 10).map((key) => describePath([...issue.path, key]));
    return `unknown field ${fields.join(', ')}`;
  }
  return issue.path.length > 0 ? `${describePath(issue.path)}: ${issue.message}` : issue.message;
}

export const describeIssues = (error: z.ZodError): string =>
  error.issues.slice(0, 10).map(describeIssue).join('; ');

const missing: z.core.$ZodErrorMap = (issue) => (issue.input === undefined ? 'is required' : undefined);

const TO_FIRST_FAULT: z.core.ParseContextInternal<z.core.$ZodIssue> = { error: missing, abortEarly: true };

function toFirstFault<Schema extends z.ZodType>(schema: Schema, value: unknown) {
  try {
    return schema.safeParse(value, TO_FIRST_FAULT);
  } catch (error) {
    // zod goes on after a failed check, and passes all of a list's faults as the arguments of one call.
    if (messageOf(error).includes('call stack')) throw new InvalidInput('it has too many faults to name');
    throw error;
  }
}

/** @throws InvalidInput */
export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const parsed = toFirstFault(schema, value);
  if (parsed.success) return parsed.data;
  // All the faults of a large value can take a thousand times its size.
  const isSmall = JSON.stringify([value]).length <= LIMITS.smallBodyBytes;
  const all = isSmall ? schema.safeParse(value, { error: missing }).error : undefined;
  throw new InvalidInput(describeIssues(all ?? parsed.error));
}

/** Every way in which the value does not fit the schema. */
export function shapeFaults(schema: z.ZodType, value: unknown): Fault[] {
  return (schema.safeParse(value, { error: missing }).error?.issues ?? []).flatMap((issue) => {
    const path = issue.path.filter((step) => typeof step !== 'symbol');
    return issue.code === 'unrecognized_keys'
      ? issue.keys.map((key) => ({ path: [...path, key], message: 'unknown field' }))
      : [{ path, message: issue.code === 'invalid_key' ? (issue.issues[0]?.message ?? '') : issue.message }];
  });
}

/** Turns InvalidInput into a value, for callers that answer it rather than pass it on. */
export function orInvalid<Value>(read: () => Value): Value | InvalidInput {
  try {
    return read();
  } catch (error) {
    if (error instanceof InvalidInput) return error;
    throw error;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
