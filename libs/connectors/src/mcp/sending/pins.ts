import { isJsonObject, isPersonal, type OfferedTool, type ToolSuspension } from '#contracts';
import { refused, unsent } from '../../shared/sending/call.js';
import { resultOf } from '../../shared/sending/results.js';
import type { CallResult, ConnectorCall } from '../../shared/sending/sender.js';
import { pinOf } from '../listing.js';
import type { McpHost } from './host.js';

const changed = (message: string): CallResult =>
  refused('tool_changed', `${message} It was not called. Ask a policy administrator to review it.`);

/** The offered definition, scrubbed and capped for the suspension's record: it too can echo a credential. */
function toKeep(tool: OfferedTool, call: ConnectorCall): ToolSuspension['offered'] {
  const { body } = resultOf(tool, call);
  const { description, inputSchema } = isJsonObject(body) ? body : {};
  return {
    pin: pinOf(tool),
    description: typeof description === 'string' ? description : undefined,
    inputSchema,
  };
}

/**
 * Why the tool may not be called, if it may not. A tool that differs from its pinned definition is suspended.
 * @param offered all that the server lists under its name
 */
export async function pinRefusal(
  call: ConnectorCall,
  offered: OfferedTool[],
  { suspensions, log }: McpHost,
): Promise<CallResult | undefined> {
  const { effect, tool, idempotencyKey: intentId } = call;
  const { auth, identityHeader } = tool.connector;
  // A server that knows the user may list only their tools, which must not suspend one for everybody.
  if (offered.length === 0 && (isPersonal(auth) || identityHeader))
    return changed(`The server does not offer ${effect.tool} to this user.`);

  try {
    const others = offered.filter((each) => pinOf(each) !== tool.definition.mcp?.pin);
    const accepted = others.length > 0 && (await suspensions.accepted(effect.tenant, tool.version));
    const other = others.find((each) => pinOf(each) !== accepted);
    if (offered.length > 0 && !other) return undefined;

    await suspensions.suspend(effect.tenant, tool, intentId, other ? toKeep(other, call) : null);
    return changed(`The server has ${other ? 'changed' : 'withdrawn'} ${effect.tool}, so it is suspended.`);
  } catch (error) {
    // Nothing has left, so this must not end in doubt.
    log.error('a changed tool could not be suspended', error, { intentId });
    return unsent('tool_changed', `${effect.tool} is not as it was pinned.`);
  }
}
