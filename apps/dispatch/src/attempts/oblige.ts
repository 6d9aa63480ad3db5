import type { CallResult } from '#connectors/senders';
import { externalIdOf, type Obligations, type Tool } from '#contracts';
import { cutResult } from '#domain';

/** The call's result, with no more of the downstream's answer than the obligations let out of dispatch. */
export function oblige(found: CallResult, obligations: Obligations, tool: Tool): CallResult {
  if (!('result' in found) || !found.result) return found;
  const masked = cutResult('masking the result', found.result, obligations, tool);
  const result = cutResult('shortening the result', masked, obligations, tool);
  if (found.kind !== 'succeeded') return { ...found, result };

  const isIdVisible =
    masked === found.result ||
    externalIdOf(masked.body, found.idAt ?? tool.result.externalId) === found.externalId;
  return { ...found, result, externalId: isIdVisible ? found.externalId : undefined };
}
