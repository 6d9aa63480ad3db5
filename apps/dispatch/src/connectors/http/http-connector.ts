import type { ConnectorKind, ConnectorCall, CallResult } from '../connector.js';
import { Journey } from './journey.js';
import { requestOf } from './request-of.js';

export class HttpConnector implements ConnectorKind {
  send(errand: ConnectorCall): Promise<CallResult> {
    return new Journey(errand, () => requestOf(errand), 'call').make();
  }

  lookUp(errand: ConnectorCall): Promise<CallResult> {
    const { lookup = '' } = errand.tool.definition.idempotency ?? {};
    const path = (typeof lookup === 'string' ? lookup : lookup.path).replace('{key}', errand.idempotencyKey);
    return new Journey(errand, () => ({ method: 'GET', path, headers: {} }), 'lookup').make();
  }
}
