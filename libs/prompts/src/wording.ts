import { visible, type Permissions } from '#contracts';

// An agent chooses these names, and one could otherwise pass for the sentence around it.
const quoted = (names: string[]): string => names.map((name) => JSON.stringify(name)).join(', ');

/** Permissions as the person who answers reads them. */
export const permissionLines = (permissions: Permissions): string[] =>
  permissions
    .filter(({ scopes, resources }) => scopes.length * resources.length > 0)
    .map(({ scopes, resources }) => visible(`${quoted(scopes)} on ${quoted(resources)}`));
