import { reason } from '#contracts';
import type { Sender, ConnectorCall, CallResult } from '../../shared/sending/sender.js';
import { RequestChain } from './request-chain.js';
import { requestOf } from './request-of.js';

/** A credential tool calls nothing. The service `credentials` has made its result, which is revalidated like any call. */
function handOut({ credential }: ConnectorCall): CallResult {
  const body = credential?.reveal().handout;
  return body
    ? { kind: 'succeeded', result: { body, trust: 'trusted', truncated: false } }
    : {
        kind: 'refused',
        reason: reason('credential_unavailable', 'No credential was issued. Tell an operator.'),
      };
}

export class HttpSender implements Sender {
  send(call: ConnectorCall): Promise<CallResult> {
    if (call.tool.definition.credential) return Promise.resolve(handOut(call));
    return new RequestChain(call, () => requestOf(call), 'call').make();
  }

  lookUp(call: ConnectorCall): Promise<CallResult> {
    const { lookup = '' } = call.tool.definition.idempotency ?? {};
    const path = (typeof lookup === 'string' ? lookup : lookup.path).replace('{key}', call.idempotencyKey);
    return new RequestChain(call, () => ({ method: 'GET', path, headers: {} }), 'lookup').make();
  }
}
