import { isJsonObject, isPersonal, type OfferedTool, type ToolSuspension } from '#contracts';
import type { CatalogTool } from '#domain';
import { refused, unsent } from '../../shared/sending/call.js';
import { resultOf } from '../../shared/sending/results.js';
import type { CallResult, ConnectorCall, SenderHost } from '../../shared/sending/sender.js';
import { pinOf } from '../listing.js';

/** Where dispatch keeps the tools that a server has changed since they were pinned. */
export interface Suspensions {
  /** The pin that a policy administrator has accepted for this version of a tool, besides the bundle's. */
  accepted(tenant: string, toolVersion: string): Promise<string | undefined>;
  /** When this resolves, every later decision denies the tool. */
  suspend(
    tenant: string,
    tool: CatalogTool,
    intentId: string,
    offered: ToolSuspension['offered'],
  ): Promise<void>;
}

const changed = (message: string): CallResult =>
  refused('tool_changed', `${message} It was not called. Ask a policy administrator to review it.`);

/**
 * The offered definition, for the suspension's record. It is scrubbed and capped like a result, since a server can
 * echo a credential here too.
 */
function toKeep(tool: OfferedTool, call: ConnectorCall): ToolSuspension['offered'] {
  const { body } = resultOf(tool, call);
  const { description, inputSchema } = isJsonObject(body) ? body : {};
  return {
    pin: pinOf(tool),
    description: typeof description === 'string' ? description : undefined,
    inputSchema,
  };
}

/** Compares what a server offers with the pinned definition, and suspends a tool that has changed. */
export class Pins {
  constructor(
    private readonly suspensions: Suspensions,
    private readonly log: SenderHost['log'],
  ) {}

  /**
   * Why the tool may not be called, if it may not.
   * @param offered all that the server lists under its name
   */
  async refusal(call: ConnectorCall, offered: OfferedTool[]): Promise<CallResult | undefined> {
    const { effect, tool, idempotencyKey: intentId } = call;
    const { auth, identityHeader } = tool.connector;
    // A server that knows the user may list only their tools, which must not suspend one for everybody.
    if (offered.length === 0 && (isPersonal(auth) || identityHeader))
      return changed(`The server does not offer ${effect.tool} to this user.`);

    try {
      const others = offered.filter((each) => pinOf(each) !== tool.definition.mcp?.pin);
      const accepted = others.length > 0 && (await this.suspensions.accepted(effect.tenant, tool.version));
      const other = others.find((each) => pinOf(each) !== accepted);
      if (offered.length > 0 && !other) return undefined;

      await this.suspensions.suspend(effect.tenant, tool, intentId, other ? toKeep(other, call) : null);
      return changed(`The server has ${other ? 'changed' : 'withdrawn'} ${effect.tool}, so it is suspended.`);
    } catch (error) {
      // Nothing has left, so this must not end in doubt.
      this.log.error('a changed tool could not be suspended', error, { intentId });
      return unsent('tool_changed', `${effect.tool} is not as it was pinned.`);
    }
  }
}
