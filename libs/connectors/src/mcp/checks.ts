import { Slug, type Connector } from '#contracts';
import type { Fault, KindChecks } from '../shared/call-checks.js';

/** The name of the local server that a connector stands for, if it is not a remote one. */
export const localServerOf = ({ baseUrl }: Pick<Connector, 'baseUrl'>): string | undefined =>
  /^stdio:\/\/(.*?)\/?$/i.exec(baseUrl)?.[1];

function localFaults(connector: Connector): Fault[] {
  const name = localServerOf(connector);
  if (name === undefined) return [];
  const unused = Object.entries({
    tls: connector.tls,
    identityHeader: connector.identityHeader,
    networks: connector.networks[0],
  }).flatMap(([field, value]) => (value ? `is a local server, so it cannot have ${field}` : []));
  const misnamed = Slug.safeParse(name).success ? [] : ['must be stdio://name, of a-z, 0-9 and -'];
  return [...misnamed, ...unused].map((fault) => ({
    path: ['connector'],
    message: `${connector.id} ${fault}`,
  }));
}

export const mcpChecks: KindChecks<'mcp'> = {
  mcp: {
    argumentsOf: () => [],
    *faults({ attachments = [] }, connector) {
      if (attachments.length > 0) yield { path: ['attachments'], message: 'do not go with mcp' };
      yield* localFaults(connector);
    },
  },
};
