import { externalIdOf, type Obligations, type Result, type Tool } from '#contracts';
import type { CallResult } from '#connectors/senders';
import { isOpaque, withheld } from './opaque.js';
import { redact } from './redact.js';
import { keepRows } from './rows.js';

function redacted(result: Result, fields: string[]): Result {
  if (fields.length === 0) return result;
  // A `Location` or a `Link` can repeat a field's value, and there is no telling which.
  const bare = result.headers ? { ...result, headers: {} } : result;
  return isOpaque(bare) ? withheld(bare) : { ...bare, body: redact(bare.body, fields) };
}

/** The finding, with no more of the downstream's answer than the obligations let out of dispatch. */
export function oblige(finding: CallResult, { redact = [], maxRows }: Obligations, tool: Tool): CallResult {
  if (!('result' in finding) || !finding.result) return finding;
  const visible = redacted(finding.result, redact);
  const result = maxRows === undefined ? visible : keepRows(visible, tool.result.rows, maxRows).result;
  if (finding.kind !== 'succeeded') return { ...finding, result };

  const isIdVisible =
    redact.length === 0 ||
    externalIdOf(visible.body, finding.idAt ?? tool.result.externalId) === finding.externalId;
  return { ...finding, result, externalId: isIdVisible ? finding.externalId : undefined };
}
