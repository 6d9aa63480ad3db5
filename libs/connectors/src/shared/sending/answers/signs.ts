import { hasValue, isJsonObject, type Json } from '#contracts';
import type { ConnectorCall } from '../sender.js';
import type { Answer } from './answer.js';

// The ways in which APIs report a failure under a 2xx. A sign only raises doubt: it never proves that nothing happened.

const SUCCESS_FIELD = /^(is_?)?(ok|success|successful|succeeded)$/i;
const ERROR_FIELD =
  /^((has|is|user)_?)?(err|errors?|fault|exception|failed|failures?)(_?(code|count|messages?|msg))?$/i;
const STATUS_FIELD = /^(status|state|result|outcome)(_?code)?$/i;
const FAILED_STATUS = /^(error|fail|failed|failure|declined|denied|refused|rejected)$/i;
/** Matches `field=value`. Unlike `status` and `result`, a `state` that is false may just be a switch that is off. */
const FAILED_FIELD = /^(status(_?code)?=[45]\d\d|(status|result)=false)$/i;
const NO_ERROR = /^(0+|200|false|none|null|ok|success)$/i;
/** A tool that is named with one of these verbs is meant to produce that status, so it is no failure there. */
const VERBS = new Map([
  ['declined', 'decline'],
  ['denied', 'deny'],
  ['refused', 'refuse'],
  ['rejected', 'reject'],
]);
/** The members in which an answer wraps the outcome of a call, or of each call in a batch. */
const ENVELOPE = /^(data|results?|responses?)$/i;

const HTML = /^\s*(<(\?xml|!--)[^>]{0,1000}>\s*){0,5}<(!doctype html|html|head|body)\b/i;
/** Many servers label any text as HTML. */
const WORD_OF_SUCCESS = /^\s*(ok|success|created|done|saved|sent)[.!]?\s*$/i;
const ERROR_TEXT = /^\s*(error|failed|failure)\b/i;
const ERROR_ELEMENT = /<(\w{1,20}:)?(fault|errors?)(\s[^<>]{0,200})?(?<!\/)>\s{0,200}(?!<\/)\S/i;
const JSON_START = /^\s*(\{\s*"|\[\s*\{)/;

const wordOf = (value: Json): string => (typeof value === 'object' ? '' : String(value));

function reportsFailure(value: Json, depth = 0): boolean {
  if (depth > 3) return false;
  if (Array.isArray(value)) return value.some((item) => reportsFailure(item, depth + 1));
  if (!isJsonObject(value)) return false;
  return Object.entries(value).some(
    ([name, member]) =>
      (SUCCESS_FIELD.test(name) && /^(false|0|no)$/i.test(wordOf(member))) ||
      (ERROR_FIELD.test(name) && hasValue(member) && !NO_ERROR.test(wordOf(member))) ||
      (ENVELOPE.test(name) && reportsFailure(member, depth + 1)) ||
      // GraphQL puts each mutation's own errors at `data.{mutation}`.
      (name === 'data' &&
        isJsonObject(member) &&
        Object.values(member).some((payload) => reportsFailure(payload, depth + 2))),
  );
}

/** The statuses that mean that this call has worked: one that rejects a claim is answered with `rejected`. */
function intendedStatuses({ effect, tool: { definition } }: ConnectorCall): string[] {
  const { properties } = definition.arguments;
  const declared = isJsonObject(properties) ? Object.keys(properties) : [];
  const words = definition.name.split(/[^A-Za-z]|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
  return [
    ...declared
      .filter((name) => STATUS_FIELD.test(name))
      .map((name) => wordOf(effect.arguments[name] ?? null).toLowerCase()),
    ...[...VERBS].flatMap(([status, verb]) => (words.includes(verb) ? status : [])),
  ];
}

function hasFailedStatus(value: Json, intended: string[], depth = 0): boolean {
  if (depth > 3) return false;
  if (Array.isArray(value)) return value.some((item) => hasFailedStatus(item, intended, depth + 1));
  if (!isJsonObject(value)) return false;
  return Object.entries(value).some(([name, member]) => {
    if (ENVELOPE.test(name) && hasFailedStatus(member, intended, depth + 1)) return true;
    if (!STATUS_FIELD.test(name)) return false;
    const word = wordOf(member).toLowerCase();
    return (FAILED_STATUS.test(word) || FAILED_FIELD.test(`${name}=${word}`)) && !intended.includes(word);
  });
}

/** What in a body, or in a part of one, speaks against the call's success. The description never quotes the body. */
export function signIn(value: Json, call: ConnectorCall): string | undefined {
  if (typeof value === 'string') {
    if (HTML.test(value)) return 'is an HTML page';
    if (JSON_START.test(value)) return 'is broken JSON';
    return ERROR_TEXT.test(value) || ERROR_ELEMENT.test(value) ? 'reports an error' : undefined;
  }
  return value === false || reportsFailure(value) || hasFailedStatus(value, intendedStatuses(call))
    ? 'reports an error'
    : undefined;
}

/** What in a 2xx answer speaks against the call's success. */
export function signOfFailure(
  { status, body, blocks = [], result }: Answer,
  call: ConnectorCall,
): string | undefined {
  const { mediaType = '' } = result;
  if (status === 207) return 'has a status for each part (207)';
  if (body === undefined) return 'was cut off, or cannot be decoded';
  if (mediaType.startsWith('application/problem+')) return 'reports an error';
  if (typeof body === 'string' && /^text\/html$|xhtml/.test(mediaType) && !WORD_OF_SUCCESS.test(body))
    return 'is an HTML page';
  return [body, ...blocks].map((part) => signIn(part, call)).find((sign) => sign !== undefined);
}
