import { Bundle } from '#contracts';
import { Secret } from '#crypto';
import { bundleFaults, deriveEffect } from '#domain';
import { aSituation, uuid } from './fixtures.js';

/** What dispatch would hand a sender for this call, in the tenant `acme`, by `bot` for `alice`. */
export function aConnectorCall(
  connector,
  tool,
  args,
  { login = undefined, certificate = undefined, ...fields } = {},
) {
  const bundle = { connectors: [{ id: tool.connector, ...connector }], tools: [tool] };
  const [fault] = bundleFaults(Bundle.parse(bundle));
  if (fault) throw new Error(`${fault.path.join('.')}: ${fault.message}`);

  const { authority, grant } = aSituation({ bundle });
  const known = authority.catalog.tool(tool.name);
  const secrets = login ? [login.password] : [];
  return {
    effect: deriveEffect(known, args, grant, authority).effect,
    tool: known,
    contents: new Map(),
    credential: new Secret({ headers: {}, destination: connector.baseUrl, secrets, login, certificate }),
    idempotencyKey: uuid(7),
    sendBy: Infinity,
    ...fields,
  };
}
