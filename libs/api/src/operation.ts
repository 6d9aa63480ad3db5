import type { z } from 'zod';
import { CLOUD_EVENT_TYPE, pageOf, PageQuery, workloadRequest, type Role } from '#contracts';

/** By media type. Null is bytes or text that no schema describes. */
export type Content = Record<string, z.ZodType | null>;

export type Who = Role[] | 'person' | 'workload' | 'keyholder' | 'scim' | 'mcp' | 'anyone';

export interface Operation {
  summary: string;
  who: Who;
  query?: z.ZodObject | undefined;
  headers?: z.ZodObject;
  body?: Content | undefined;
  /** By status. Any other is a problem. */
  answers: Record<number, Content>;
}

/** By method and path, like `GET /v1/users/{id}`. */
export type Operations = Record<string, Operation>;

export const json = (schema: z.ZodType): Content => ({ 'application/json': schema });

export const read = (who: Who, summary: string, answer: z.ZodType, query?: z.ZodObject): Operation => ({
  who,
  summary,
  query,
  answers: { 200: json(answer) },
});

export const list = (who: Who, summary: string, item: z.ZodType, query: z.ZodObject = PageQuery): Operation =>
  read(who, summary, pageOf(item), query);

/** A change that takes no body. */
export const act = read;

export const write = (
  who: Who,
  summary: string,
  body: z.ZodType,
  answer: z.ZodType,
  ...statuses: number[]
): Operation => ({
  who,
  summary,
  body: json(body),
  answers: Object.fromEntries(
    (statuses.length > 0 ? statuses : [200]).map((status) => [status, json(answer)]),
  ),
});

export const create = (who: Who, summary: string, body: z.ZodType, answer: z.ZodType): Operation =>
  write(who, summary, body, answer, 201);

/** A workload's CloudEvent of the type `writ.{kind}.v1`. */
export function signed(
  summary: string,
  kind: string,
  data: z.ZodType,
  answer: z.ZodType,
  ...statuses: number[]
): Operation {
  return {
    ...write('workload', summary, data, answer, ...statuses),
    body: { [CLOUD_EVENT_TYPE]: workloadRequest(`writ.${kind}.v1`, data) },
  };
}
