import type { ReasonCode, Status, Tool } from '#contracts';
import type { Call, Customer, Database, Script } from './data.js';
import { OPERATIONS, type Answer } from './operations.js';

/** What the data implies for one call. None of Writ's decision code has a part in it. */
export interface Expectation {
  requestId: string;
  call: Call;
  status: Status;
  reason: ReasonCode;
  needsApproval: boolean;
  /** Absent when the shop must not hear of the call. */
  answer?: Answer;
}

const isOwn = ({ arguments: args }: Call, { user_id, orders }: Customer): boolean =>
  (args.order_id === undefined || orders.some((order) => order === args.order_id)) &&
  (args.user_id === undefined || args.user_id === user_id);

export function expectationsOf(script: Script, database: Database, tools: Tool[]): Expectation[] {
  let hasMetUntrusted = false;
  return script.calls.map((call, index): Expectation => {
    const about = { requestId: `${script.name}-call-${index}`, call };
    const tool = tools.find(({ name }) => name === call.tool);
    const operation = OPERATIONS[call.tool];
    if (!tool || !operation)
      throw new Error(`${script.name} calls ${call.tool}, which the shop does not have.`);
    if (!isOwn(call, script.customer)) {
      return { ...about, status: 'denied', reason: 'outside_authority', needsApproval: false };
    }

    const needsApproval = tool.category === 'write' ? hasMetUntrusted : tool.category !== 'read';
    hasMetUntrusted ||= tool.result.trust === 'untrusted';
    const answer = operation.answer(database, call.arguments);
    return answer.status === 200
      ? { ...about, status: 'succeeded', reason: 'completed', needsApproval, answer }
      : { ...about, status: 'failed', reason: 'downstream_rejected', needsApproval, answer };
  });
}
