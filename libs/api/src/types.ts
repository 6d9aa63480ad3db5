import type { z } from 'zod';
import type { RouteKey, Routes } from './table.js';

/** Zod's two forms of a value: `input` as its sender may write it, and `output` once it has been parsed. */
type Form = 'input' | 'output';

type ValueOf<Schema, F extends Form> = F extends 'input' ? z.input<Schema> : z.output<Schema>;

type SchemaIn<Content> = Content extends z.ZodType ? Content : Extract<Content[keyof Content], z.ZodType>;

type NamesIn<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | NamesIn<Rest> : never;

/** The routes whose declaration fits a pattern, such as `{ who: 'workload' }`. */
export type RouteWith<Pattern> = { [K in RouteKey]: Routes[K] extends Pattern ? K : never }[RouteKey];

export type ParamsOf<K extends RouteKey, F extends Form = 'output'> = {
  [Name in NamesIn<K>]: Routes[K] extends { params: Record<Name, infer Schema> }
    ? ValueOf<Schema, F>
    : string;
};

/** Undefined if the route takes none. */
export type QueryOf<K extends RouteKey, F extends Form = 'output'> = Routes[K] extends { query: infer Schema }
  ? ValueOf<Schema, F>
  : undefined;

/** Of a signed event, its `data`. Undefined if the route takes no body, and `never` if it takes bytes. */
export type BodyOf<K extends RouteKey, F extends Form = 'output'> = Routes[K] extends { body: infer Content }
  ? ValueOf<SchemaIn<Content>, F>
  : Routes[K] extends { event: { shape: { data: infer Schema } } }
    ? ValueOf<Schema, F>
    : undefined;

/** The contents of the route's successful answers. */
export type AnswerContentOf<K extends RouteKey> = Routes[K] extends { answers: infer Answers }
  ? Answers[keyof Answers & (200 | 201 | 202 | 204)]
  : never;

/** Any successful answer that has a schema. `never` if the route answers only with bytes, text or nothing. */
export type AnswerOf<K extends RouteKey, F extends Form = 'output'> = ValueOf<
  SchemaIn<AnswerContentOf<K>>,
  F
>;
