import type { Grant } from '#contracts';
import { path, useResource } from '../api.js';
import { Revoke } from '../parts/revoke.js';
import { Loaded, Title } from '../parts/states.js';
import { Badge, describePermissions, Lines, Text, When, words } from '../parts/text.js';
import { useLife, type Life } from './life.js';
import { narrowingOf } from './narrowing.js';

interface Branch {
  grant: Grant;
  parent?: Grant;
  above: Life;
  grants: Grant[];
  lifeOf: (grant: Grant) => Life;
}

function Node({ grant, parent, above, grants, lifeOf }: Branch) {
  const life = above === 'active' ? lifeOf(grant) : above;
  const children = grants.filter((each) => each.parent === grant.id);
  return (
    <li>
      {parent && (
        <div className="edge">
          <Text>{narrowingOf(parent, grant).join(' · ') || 'hands on the same rights'}</Text>
        </div>
      )}
      <div role="group" aria-label={grant.actor} className={life === 'active' ? 'card' : 'card dead'}>
        <div className="spread">
          <h2>
            <Text>{grant.actor}</Text> <Badge of={life} />
          </h2>
          {life === 'active' && (
            <Revoke
              action="Revoke"
              title={`Revoke the grant of ${grant.actor}`}
              target={{ kind: 'grant', id: grant.id }}
            >
              It stops for good, with everything below it.
            </Revoke>
          )}
        </div>
        <Lines>{describePermissions(grant.permissions)}</Lines>
        <p className="soft">
          Up to {words(grant.maxEffect)}, until <When at={grant.expiresAt} />
        </p>
      </div>
      {children.length > 0 && (
        <ul>
          {children.map((child) => (
            <Node key={child.id} grant={child} parent={grant} above={life} {...{ grants, lifeOf }} />
          ))}
        </ul>
      )}
    </li>
  );
}

export function Task({ id }: { id: string }) {
  const tree = useResource<{ grants: Grant[] }>(path`/v1/tasks/${id}`);
  const lifeOf = useLife();
  return (
    <>
      <Title>Delegation</Title>
      <Loaded query={tree}>
        {({ grants, grants: [root] }) =>
          root && (
            <>
              <p>
                <Text>{`${root.principal} gave this task: ${root.purpose}`}</Text>
              </p>
              <ul className="tree">
                <Node grant={root} above="active" {...{ grants, lifeOf }} />
              </ul>
            </>
          )
        }
      </Loaded>
    </>
  );
}
