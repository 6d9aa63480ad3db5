import { reason, type Bundle, type Effect, type Permissions } from '#contracts';
import type { Authority } from './authority.js';
import { deny, type Ruling } from '../rules/ruling.js';
import type { Chain } from './chain.js';

type Separation = Bundle['separations'][number];

/** The first separation of which these permissions hold two scopes or more, with those scopes. */
export function brokenSeparation(
  permissions: Permissions,
  separations: Separation[],
): Separation | undefined {
  const holds = (scope: string): boolean =>
    permissions.some(({ scopes, resources }) => resources.length > 0 && scopes.includes(scope));
  return separations
    .map(({ id, scopes }) => ({ id, scopes: [...new Set(scopes)].filter(holds) }))
    .find(({ scopes }) => scopes.length > 1);
}

/** An agent that holds scopes which must be kept apart can use none of them, nor hand one on. */
export function mixedDuties({ scope }: Effect, { links }: Chain, { catalog }: Authority): Ruling | undefined {
  const separations = catalog.bundle.separations.filter(({ scopes }) => scopes.includes(scope));
  for (const { agent, agentPermissions } of links) {
    const broken = brokenSeparation(agentPermissions, separations);
    if (!broken?.scopes.includes(scope)) continue;
    const message = `The agent ${agent.id} holds ${broken.scopes.join(' and ')}, which ${broken.id} keeps apart. Ask an administrator.`;
    return deny(reason('duties_conflict', message), 'separation', broken.id);
  }
  return undefined;
}
