import { CLOUD_EVENT_TYPE, isJsonObject, SIGNATURE_HEADER, withoutBom } from '#contracts';
import type { Message } from '../bus.js';

function isCloudEvent(value: Message['value']): boolean {
  // Writ's own events begin so, which spares them the parsing.
  if (typeof value === 'string' && value.startsWith('{"specversion":"')) return true;
  try {
    const content: unknown = JSON.parse(withoutBom(value?.toString() ?? 'null'));
    return isJsonObject(content) && typeof content.specversion === 'string';
  } catch {
    return false;
  }
}

/**
 * Without its `content-type`, a CloudEvents reader takes a structured event for one in binary mode. The header follows
 * from the value, so an outbox need not store it. Every event is signed, which spares dossiers the parsing.
 */
export const headersOf = ({ value, signature }: Message): Record<string, string> =>
  signature === undefined
    ? {}
    : { [SIGNATURE_HEADER]: signature, ...(isCloudEvent(value) && { 'content-type': CLOUD_EVENT_TYPE }) };
