import { InvalidInput, isJsonObject, orInvalid } from '#contracts';
import { draftOf, nameFrom, type Candidate, type Draft, type Skipped } from '../draft.js';
import { Connectors } from './connectors.js';
import { listIn, objectIn, textIn, type Description } from './description.js';
import { toolOf, type Operation } from './operation.js';

export interface Choices {
  connector?: string | undefined;
  baseUrl?: string | undefined;
  network?: string[] | undefined;
  tag?: string[] | undefined;
}

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'];
const NOT_OPERATIONS = /^(summary|description|servers|parameters|x-.*)$/;

function* operationsOf(description: Description): Generator<Operation | Skipped> {
  const { paths, webhooks } = description.root;
  for (const [path, written] of Object.entries(objectIn(paths)).filter(([key]) => !key.startsWith('x-'))) {
    const item = orInvalid(() => description.follow(written));
    if (item instanceof InvalidInput) yield { source: path, reason: item.message };
    else {
      for (const [key, operation] of Object.entries(item).filter(([each]) => !NOT_OPERATIONS.test(each))) {
        const method = key.toUpperCase();
        yield isJsonObject(operation)
          ? { method, path, item, operation }
          : { source: `${method} ${path}`, reason: 'it is not an object' };
      }
    }
  }
  for (const name of Object.keys(objectIn(webhooks)))
    yield { source: `webhook ${name}`, reason: 'it is a call that the API makes' };
}

/** @throws InvalidInput */
export function draftOpenApi(
  description: Description,
  { connector, baseUrl, network, tag: tags }: Choices,
): Draft {
  const title = textIn(objectIn(description.root.info).title).toLowerCase();
  const prefix = connector ?? (nameFrom(title.replaceAll('.', ' ').slice(0, 30)) || 'api');
  const connectors = new Connectors(description, prefix, baseUrl, network);
  const candidates: (Candidate & { scopes: string[] })[] = [];
  const skipped: Skipped[] = [];

  const all = [...operationsOf(description)];
  if (all.length === 0) throw new InvalidInput('it describes no operations under paths');
  const hasTag = (each: Operation | Skipped, tag: string): boolean =>
    'operation' in each && listIn(each.operation.tags).includes(tag);
  const unknown = tags?.find((tag) => !all.some((each) => hasTag(each, tag)));
  if (unknown !== undefined) throw new InvalidInput(`no operation has the tag ${unknown}`);

  for (const each of all) {
    if ('reason' in each) skipped.push(each);
    else if (tags?.some((tag) => hasTag(each, tag)) ?? true) {
      const source = `${each.method} ${each.path}`;
      const drafted = orInvalid(() => {
        if (!METHODS.includes(each.method)) throw new InvalidInput(`Writ sends no ${each.method} request`);
        const { connector: reached, scopes } = connectors.for(each.item, each.operation);
        return { source, scopes, ...toolOf(description, each, prefix, reached) };
      });
      if (drafted instanceof InvalidInput) skipped.push({ source, reason: drafted.message });
      else candidates.push(drafted);
    }
  }
  const uses = candidates.map(({ value, scopes }) => ({ connector: value.connector, scopes }));
  return draftOf(connectors.usedBy(uses), candidates, skipped);
}
