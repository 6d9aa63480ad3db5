import type { Json, Result } from '#contracts';
import { resultOfText } from '../results/text.js';
import type { ConnectorCall } from './connector.js';
import { scrubberOf } from './errands.js';

/** A value that did not come as an HTTP body, scrubbed and capped like one. */
export function resultOf(value: Json, { tool, credential }: ConnectorCall): Result {
  const text = JSON.stringify(value);
  return resultOfText({ text, whole: true, mayBeJson: true }, tool.definition, scrubberOf(credential));
}
