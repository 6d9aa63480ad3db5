import { createParamDecorator, type ExecutionContext, type PipeTransform } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';
import {
  decodeText,
  InvalidInput,
  LIMITS,
  parseBody,
  Problem,
  SIGNATURE_HEADER,
  Uuid,
  validate,
  type Json,
} from '#contracts';
import { meterOf, type Meter } from './rate.guard.js';

/** The one pipe: it checks a body, a query or a path parameter against a schema. */
export const valid = <Schema extends z.ZodType>(
  schema: Schema,
): PipeTransform<unknown, z.output<Schema>> => ({
  transform(value, { type, data }) {
    const name = type === 'param' ? data : undefined;
    try {
      return validate(schema, value);
    } catch (error) {
      throw name && error instanceof InvalidInput ? new InvalidInput(`${name}: ${error.message}`) : error;
    }
  },
});

/** For a path parameter that Writ issued. Anything but a UUID names nothing. */
export const issuedId: PipeTransform<unknown, string> = {
  transform: (value) => found(Uuid.safeParse(value).data?.toLowerCase(), 'id'),
};

const requestOf = (context: ExecutionContext) =>
  context.switchToHttp().getRequest<FastifyRequest<{ Body: Buffer | undefined }>>();

interface ContentOptions {
  limit?: number;
  /** It has tools' arguments in it, which may be large integers. */
  holdsCalls?: boolean;
}

/** The body, parsed strictly: as YAML if its content type says so, and otherwise as JSON. */
export const Content = createParamDecorator((options: ContentOptions | undefined, context): Json => {
  const { body, headers } = requestOf(context);
  const limit = options?.limit ?? LIMITS.requestBytes;
  if (!body?.length) throw new InvalidInput('the body is empty');
  if (body.length > limit)
    throw new Problem('too_large', `The body has ${body.length} bytes, and the limit is ${limit}.`);
  return parseBody(
    decodeText(body),
    headers['content-type']?.toLowerCase().includes('yaml') ? 'yaml' : 'json',
    options?.holdsCalls,
  );
});

/** Lets one route take a larger body than the others. */
export const BodyLimit = (bytes: number): MethodDecorator => RouteConfig({ bodyLimit: bytes });

/** A workload's request as it arrived, over HTTP or on the bus. */
export interface SignedBytes {
  value: Buffer | null;
  signature: string | undefined;
  /** Over HTTP, unless the route is unmetered. */
  meter?: Meter | undefined;
}

export const SignedContent = createParamDecorator((_: unknown, context): SignedBytes => {
  const request = requestOf(context);
  const { body, headers } = request;
  return { value: body ?? null, signature: headers[SIGNATURE_HEADER]?.toString(), meter: meterOf(request) };
});

export function found<Value>(value: Value | null | undefined, what: string): Value {
  if (value === null || value === undefined) throw new Problem('not_found', `There is no such ${what}.`);
  return value;
}
