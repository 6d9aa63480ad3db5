import { refused, unsent } from '../../shared/sending/call.js';
import type { Sender, ConnectorCall, CallResult } from '../../shared/sending/sender.js';
import { checkExpectation } from './check-expectation.js';
import { RequestChain } from './request-chain.js';
import { lookupRequestOf, prepareRequest } from './request-of.js';

const SLOW_READ =
  'The read that comes before this call took too long for the call to be sent. Try later, under a new request id.';

/** A credential tool calls nothing. The service `credentials` made its result, and dispatch has revalidated it. */
function handOut({ credential }: ConnectorCall): CallResult {
  const body = credential?.reveal().handout;
  return body
    ? { kind: 'succeeded', result: { body, trust: 'trusted', truncated: false } }
    : refused('credential_unavailable', 'No credential was issued. Tell an operator.');
}

export class HttpSender implements Sender {
  async send(call: ConnectorCall): Promise<CallResult> {
    if (call.tool.definition.credential) return handOut(call);
    const obstacle = await checkExpectation(call);
    if (obstacle) return obstacle;
    const result = await new RequestChain(call, await prepareRequest(call), 'call').send();
    // Dispatch repeats a stale attempt more often than others, so a slow read must not make it stale.
    const isDelayed = result.kind === 'stale' && call.tool.definition.request?.expects;
    return isDelayed ? unsent('downstream_unavailable', SLOW_READ) : result;
  }

  lookUp(call: ConnectorCall): Promise<CallResult> {
    return new RequestChain(call, () => lookupRequestOf(call), 'lookup').send();
  }
}
