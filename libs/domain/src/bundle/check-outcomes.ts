import type { Connector, Outcomes, Tool } from '#contracts';
import type { BundleFault } from './check-bundle.js';
import { faultsInCondition } from '../rules/check-condition.js';
import type { Shape } from '../rules/fact-shapes.js';

const RESPONSE = new Map<string, Shape>([
  ['status', 'value'],
  ['headers', 'any'],
  ['body', 'any'],
]);
const SETTING = {
  tools: [],
  isRule: false,
  variables: new Map<string, Shape>([['response', { fields: RESPONSE }]]),
};

const HEADER_NAME =
  /\bresponse\.headers(?:\.(\w+)\b(?!\()|\[\s*['"]([\w-]+))|['"]([\w-]+)['"]\s+in\s+response\.headers\b/g;

/** What is wrong with the `outcomes` of the connector or tool at this path. */
export function* outcomeFaults(
  at: BundleFault['path'],
  outcomes: Outcomes | undefined,
  connector: Connector | undefined,
): Generator<BundleFault> {
  if (!outcomes) return;
  if (connector && connector.kind !== 'http' && connector.kind !== 'mcp')
    yield { path: [...at, 'outcomes'], message: 'goes only with an http or mcp connector' };

  for (const [index, { when }] of outcomes.entries()) {
    const path = [...at, 'outcomes', index, 'when'];
    for (const finding of faultsInCondition(when, SETTING)) yield { path, ...finding };
    for (const [, ...spellings] of when.matchAll(HEADER_NAME)) {
      const name = spellings.join('');
      if (name !== name.toLowerCase())
        yield { path, message: `headers are named in lower case, so write "${name.toLowerCase()}"` };
    }
  }
}

/** Warns of a lookup that can never settle a doubt. */
export function* lookupFaults(
  { idempotency, result }: Tool,
  at: BundleFault['path'],
): Generator<BundleFault> {
  const lookup = idempotency?.lookup;
  const found = typeof lookup === 'object' ? lookup.found : undefined;
  if (lookup === undefined || (found ?? result.externalId) !== undefined) return;
  yield {
    path: [...at, 'idempotency', 'lookup'],
    message:
      'proves nothing until you say where its answer holds the effect: {path, found}, or result.externalId',
    isWarning: true,
  };
}
