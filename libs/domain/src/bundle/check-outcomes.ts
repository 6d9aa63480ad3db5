import type { Fault } from '#connectors/checks';
import { CONNECTOR_KINDS, type Connector, type Outcomes } from '#contracts';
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

const KINDS_WITH_OUTCOMES = Object.entries(CONNECTOR_KINDS).flatMap(([kind, { hasOutcomes }]) =>
  hasOutcomes ? kind : [],
);

const HEADER_NAME =
  /\bresponse\.headers(?:\.(\w+)\b(?!\()|\[\s*['"]([\w-]+))|['"]([\w-]+)['"]\s+in\s+response\.headers\b/g;

/** What is wrong with the `outcomes` of a connector or a tool. */
export function* outcomeFaults(
  outcomes: Outcomes | undefined,
  connector: Connector | undefined,
): Generator<Fault | undefined> {
  if (!outcomes) return;
  if (connector && !CONNECTOR_KINDS[connector.kind].hasOutcomes)
    yield { path: ['outcomes'], message: `goes only with an ${KINDS_WITH_OUTCOMES.join(' or ')} connector` };

  for (const [index, { when }] of outcomes.entries()) {
    yield;
    const path = ['outcomes', index, 'when'];
    for (const fault of faultsInCondition(when, SETTING)) yield { path, ...fault };
    for (const [, ...spellings] of when.matchAll(HEADER_NAME)) {
      const name = spellings.join('');
      if (name !== name.toLowerCase())
        yield { path, message: `headers are named in lower case, so write "${name.toLowerCase()}"` };
    }
  }
}
