import { createParamDecorator } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { finishInTurns, giveWay } from '#async';
import {
  schemaOf,
  type BodyOf,
  type ListedRoute,
  type ParamsOf,
  type QueryOf,
  type RouteKey,
  type Routes,
} from '#api';
import {
  decodeText,
  InvalidInput,
  LIMITS,
  Problem,
  readBody,
  SIGNATURE_HEADER,
  Uuid,
  validate,
  type Json,
} from '#contracts';
import { callerOf, meterOf, provisionerOf, type Meter, type Provisioner } from './access.guard.js';
import type { Person } from './person.js';

/** A workload's request as it arrived, over HTTP or on the bus. */
export interface SignedBytes {
  value: Buffer | null;
  signature: string | undefined;
  /** Over HTTP, unless the route is unmetered. */
  meter?: Meter | undefined;
}

type Caller<Who> = Who extends 'person' | readonly string[]
  ? Person
  : Who extends 'scim'
    ? Provisioner
    : undefined;

/** What a handler gets. All but `signed` and `headers` has been checked against the route's declaration. */
export interface Input<K extends RouteKey> {
  caller: Caller<Routes[K]['who']>;
  params: ParamsOf<K>;
  query: QueryOf<K>;
  /** A signed event is not parsed here, because nothing in it counts until its signature has been checked. */
  body: Routes[K] extends { event: object } ? undefined : BodyOf<K>;
  /** The body's exact bytes, and the signature that came with them. */
  signed: SignedBytes;
  headers: FastifyRequest['headers'];
  /** For setting headers, or a status other than the route's lowest. The handler returns the content. */
  reply: FastifyReply;
}

type Request = FastifyRequest<{ Body: Buffer | undefined; Params: Record<string, string> }>;

export function found<Value>(value: Value | null | undefined, what: string): Value {
  if (value === null || value === undefined) throw new Problem('not_found', `There is no such ${what}.`);
  return value;
}

function readParam(name: string, value: unknown, schema: z.ZodType | undefined): unknown {
  if (!schema) return found(Uuid.safeParse(value).data?.toLowerCase(), 'id');
  try {
    return validate(schema, value);
  } catch (error) {
    throw error instanceof InvalidInput ? new InvalidInput(`${name}: ${error.message}`) : error;
  }
}

/** YAML takes a kilobyte for each token while it is read, so long texts are read one after another. */
let lastYaml: Promise<unknown> = Promise.resolve();
const SHORT_YAML = 4096;

/** Parses strictly: as YAML if the content type says so, and otherwise as JSON. */
async function parsedBodyOf({ body, headers }: Request, route: ListedRoute): Promise<Json> {
  const limit = route.maxBodyBytes ?? LIMITS.requestBytes;
  if (!body?.length) throw new InvalidInput('the body is empty');
  if (body.length > limit)
    throw new Problem('too_large', `The body has ${body.length} bytes, and the limit is ${limit}.`);
  const format = headers['content-type']?.toLowerCase().includes('yaml') ? 'yaml' : 'json';
  const read = async (): Promise<Json> => {
    const isLarge = body.length > LIMITS.smallBodyBytes;
    if (isLarge) await giveWay();
    const value = await finishInTurns(readBody(decodeText(body), format, route.holdsCalls));
    if (isLarge) await giveWay();
    return value;
  };
  if (format === 'json' || body.length <= SHORT_YAML) return read();
  const reading = lastYaml.then(read);
  lastYaml = reading.then(
    () => undefined,
    () => undefined,
  );
  return reading;
}

/** The one pipe. It checks the path, then the query, then the body. */
export const ValidInput = createParamDecorator(
  async (route: ListedRoute, context): Promise<Record<keyof Input<never>, unknown>> => {
    const http = context.switchToHttp();
    const request = http.getRequest<Request>();
    const { params, query, body, headers } = request;
    const bodySchema = schemaOf(route.body);
    const signature = headers[SIGNATURE_HEADER]?.toString();
    return {
      caller: route.who === 'scim' ? provisionerOf(request) : callerOf(request),
      params: Object.fromEntries(
        route.paramNames.map((name) => [name, readParam(name, params[name], route.params?.[name])]),
      ),
      query: route.query && validate(route.query, query),
      body: bodySchema && validate(bodySchema, await parsedBodyOf(request, route)),
      signed: { value: body ?? null, signature, meter: meterOf(request) } satisfies SignedBytes,
      headers,
      reply: http.getResponse(),
    };
  },
);
