import pg from 'pg';
import { InvalidInput, orInvalid, parseJson, type Json } from '#contracts';

type Reader = (text: string) => Json;
type Items = (string | null | Items)[];

const asItIs: Reader = (text) => text;
const asBoolean: Reader = (text) => text === 't';

/** As JSON if that keeps it exactly, at the depth that it will have in the result. */
const asJson: Reader = (text) =>
  orInvalid(() => parseJson(`[[[[${text}]]]]`)) instanceof InvalidInput ? text : parseJson(text);

/** Each built-in type's id, the id of its arrays, and how it is read. */
const TYPES: Record<string, [number, number, Reader]> = {
  boolean: [16, 1000, asBoolean],
  smallint: [21, 1005, asJson],
  integer: [23, 1007, asJson],
  real: [700, 1021, asJson],
  double: [701, 1022, asJson],
  json: [114, 199, asJson],
  jsonb: [3802, 3807, asJson],
  bigint: [20, 1016, asItIs],
  numeric: [1700, 1231, asItIs],
  text: [25, 1009, asItIs],
  varchar: [1043, 1015, asItIs],
  char: [1042, 1014, asItIs],
  uuid: [2950, 2951, asItIs],
  bytea: [17, 1001, asItIs],
  date: [1082, 1182, asItIs],
  timestamp: [1114, 1115, asItIs],
  timestamptz: [1184, 1185, asItIs],
};

const TEXT_ARRAY = 1009;
const splitArray = (pg.types.getTypeParser as (id: number) => (text: string) => Items)(TEXT_ARRAY);

const readItems = (items: Items, read: Reader): Json =>
  items.map((item) => (Array.isArray(item) ? readItems(item, read) : item === null ? null : read(item)));

const READERS = new Map(
  Object.values(TYPES).flatMap(([id, arrayId, read]): [number, Reader][] => [
    [id, read],
    [arrayId, (text) => readItems(splitArray(text), read)],
  ]),
);

/** What JSON cannot hold exactly stays the text that PostgreSQL wrote, which it also takes as a parameter. */
export const valueOf = (text: string | null, type: number): Json =>
  text === null ? null : (READERS.get(type) ?? asItIs)(text);
