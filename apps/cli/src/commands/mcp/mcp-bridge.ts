import { once } from 'node:events';
import { createInterface } from 'node:readline';
import {
  isInitializeRequest,
  isJSONRPCRequest,
  isJSONRPCResultResponse,
  ProtocolErrorCode,
  StreamableHTTPClientTransport,
  type AuthProvider,
  type JSONRPCMessage,
  type RequestId,
} from '@modelcontextprotocol/client';
import { requestMcpToken, type GrantProof } from '#client';
import { MCP_PATH, messageOf, MINUTE, readMcpMessage, stringifyExactly, type McpToken } from '#contracts';
import { remark } from '../../output/terminal.js';

/** Renews the token a minute before it expires, and whenever the gateway refuses it. */
function tokensFor(url: string, proof: GrantProof): AuthProvider {
  let current: McpToken | undefined;
  const renew = async (): Promise<McpToken> => (current = await requestMcpToken(url, proof));
  return {
    token: async () =>
      (current && Date.parse(current.expiresAt) - Date.now() > MINUTE ? current : await renew()).token,
    onUnauthorized: () => renew().then(() => undefined),
  };
}

const write = (message: object): void => void process.stdout.write(`${JSON.stringify(message)}\n`);

/** Relays MCP between standard input and output and the gateway, until the input ends. It answers no request itself. */
export async function bridge(url: string, proof: GrantProof): Promise<void> {
  // The MCP SDK would serialize a large integer as a string, so `fetch` swaps its body for one that keeps the number.
  const exact = new Map<unknown, string>();
  const gateway = new StreamableHTTPClientTransport(new URL(url.replace(/\/+$/, '') + MCP_PATH), {
    authProvider: tokensFor(url, proof),
    fetch: (target, init) => fetch(target, { ...init, body: exact.get(init?.body) ?? init?.body }),
  });
  let initializeId: RequestId | undefined;
  gateway.onmessage = (message) => {
    if (isJSONRPCResultResponse(message) && message.id === initializeId) {
      gateway.setProtocolVersion(String(message.result.protocolVersion));
      initializeId = undefined;
    }
    write(message);
  };
  gateway.onerror = (error) => remark(`writ: ${error.message}`);
  await gateway.start();

  async function relay(message: JSONRPCMessage): Promise<void> {
    if (!isJSONRPCRequest(message)) return gateway.send(message).catch(() => undefined);
    const { id } = message;
    if (isInitializeRequest(message)) initializeId = id;
    const body = JSON.stringify(message);
    exact.set(body, stringifyExactly(message));
    await gateway.send(message).catch((error: unknown) => {
      write({
        jsonrpc: '2.0',
        id,
        error: { code: ProtocolErrorCode.InternalError, message: messageOf(error) },
      });
    });
    exact.delete(body);
  }

  // Latin-1 keeps each byte, so that what is not UTF-8 is refused and not repaired.
  const lines = createInterface({ input: process.stdin.setEncoding('latin1'), crlfDelay: Infinity });
  lines.on('line', (line) => {
    if (line.trim() === '') return;
    const { message, refusal } = readMcpMessage(Buffer.from(line, 'latin1'));
    if (refusal) write(refusal);
    else void relay(message as JSONRPCMessage);
  });
  // Calls under way keep the process alive until they are answered.
  await once(lines, 'close');
}
