import { z } from 'zod';
import * as contracts from '#contracts';

type JsonSchema = z.core.JSONSchema.BaseSchema;

/** A request's unknown fields are refused. An answer may gain fields, and has those that have a default. */
export type Direction = 'request' | 'answer';

const isCompound = (value: unknown): value is z.ZodType =>
  value instanceof z.ZodObject ||
  value instanceof z.ZodUnion ||
  value === contracts.Money ||
  value === contracts.Permissions;

function namesFor(direction: Direction): z.core.$ZodRegistry<{ id: string }> {
  const names = z.registry<{ id: string }>();
  for (const [name, schema] of Object.entries(contracts)) {
    const suffix = direction === 'request' && !name.endsWith('Request') ? 'Input' : '';
    if (isCompound(schema) && !names.has(schema)) names.add(schema, { id: name + suffix });
  }
  return names;
}

const NAMES = { request: namesFor('request'), answer: namesFor('answer') };

function asAnswer(schema: JsonSchema): void {
  if (schema.additionalProperties === false) delete schema.additionalProperties;
  const filled = Object.entries(schema.properties ?? {}).flatMap(([name, property]) =>
    typeof property === 'object' && 'default' in property ? [name] : [],
  );
  if (filled.length > 0) schema.required = [...new Set([...(schema.required ?? []), ...filled])];
}

/** Turns the zod contracts into JSON Schema, and collects the named ones for one document's `components`. */
export class Schemas {
  readonly named: Record<string, JsonSchema> = {};

  constructor(private readonly target: 'draft-2020-12' | 'draft-7') {}

  of(schema: z.ZodType, direction: Direction): JsonSchema {
    return this.fieldsOf({ root: schema }, direction).properties?.root as JsonSchema;
  }

  fieldsOf(shape: z.core.$ZodShape, direction: Direction): JsonSchema {
    // Zod cannot describe what a transform returns. Writ's transforms all return valid input,
    // so answers use the input form too.
    const generated = z.toJSONSchema(z.object(shape), {
      target: this.target,
      io: 'input',
      unrepresentable: 'any',
      metadata: NAMES[direction],
      override({ zodSchema, jsonSchema }) {
        Object.assign(jsonSchema, z.globalRegistry.get(zodSchema));
        if (zodSchema._zod === contracts.JsonObject._zod) jsonSchema.type = 'object';
        // Zod adds a long pattern to each format, which says nothing more.
        if (jsonSchema.format) delete jsonSchema.pattern;
        if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
        if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
        if (direction === 'answer') asAnswer(jsonSchema);
      },
    });
    const text = JSON.stringify(generated).replaceAll(
      /"#\/(\$defs|definitions)\//g,
      '"#/components/schemas/',
    );
    const { $defs, definitions, ...root } = JSON.parse(text) as JsonSchema & { definitions?: object };
    Object.assign(this.named, $defs, definitions);
    return root;
  }
}
