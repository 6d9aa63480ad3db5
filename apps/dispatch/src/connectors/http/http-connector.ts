import type { ConnectorKind, Errand, Finding } from '../connector.js';
import { Journey } from './journey.js';
import { requestOf } from './request-of.js';

export class HttpConnector implements ConnectorKind {
  send(errand: Errand): Promise<Finding> {
    return new Journey(errand, () => requestOf(errand), 'call').make();
  }

  lookUp(errand: Errand): Promise<Finding> {
    const { lookup = '' } = errand.tool.definition.idempotency ?? {};
    const path = (typeof lookup === 'string' ? lookup : lookup.path).replace('{key}', errand.idempotencyKey);
    return new Journey(errand, () => ({ method: 'GET', path, headers: {} }), 'lookup').make();
  }
}
