import { unescape } from 'node:querystring';
import { parseDocument } from 'yaml';
import { InvalidInput, isJsonObject, withoutBom, type Json, type JsonObject } from '#contracts';

export const objectIn = (value: Json | undefined): JsonObject => (isJsonObject(value) ? value : {});
export const listIn = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
export const textIn = (value: Json | undefined): string => (typeof value === 'string' ? value : '');

/** Writ's own strict parser would refuse real descriptions, which hold bounds like 2^63, and repeat keys in their examples. */
function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const options = { schema: 'core', merge: true, uniqueKeys: false, resolveKnownTags: false };
    const document = parseDocument(text.replace(/\r\n?/g, '\n'), options);
    const [error] = document.errors;
    if (error) throw new InvalidInput(`it is neither JSON nor YAML: ${error.message.replace(/:?\n.*/s, '')}`);
    return document.toJS({ maxAliasCount: 100_000 });
  }
}

/** An OpenAPI description. It reads no other file, and fetches nothing. */
export class Description {
  readonly root: JsonObject;
  /** 3.0 has a schema dialect of its own. */
  readonly is30: boolean;

  /** @throws InvalidInput */
  constructor(text: string) {
    const root = parse(withoutBom(text));
    if (isJsonObject(root) && 'swagger' in root)
      throw new InvalidInput('it is Swagger 2.0; convert it to OpenAPI 3.0 or 3.1 first');
    // Unquoted, 3.0 is the number 3.
    const version =
      isJsonObject(root) && /^"?3(?:\.([01])(?:\.\d.*)?)?"?$/.exec(JSON.stringify(root.openapi));
    if (!version) throw new InvalidInput('its openapi field must name the version 3.0 or 3.1');
    this.root = root;
    this.is30 = version[1] !== '1';
  }

  /** @throws InvalidInput */
  at(reference: string): Json {
    if (!reference.startsWith('#/'))
      throw new InvalidInput(
        `the reference ${reference} is no pointer into this file; bundle the files first`,
      );
    let value: Json | undefined = this.root;
    for (const token of reference.split('/').slice(1)) {
      const step = unescape(token).replaceAll('~1', '/').replaceAll('~0', '~');
      if (!(Array.isArray(value) || isJsonObject(value)) || !Object.hasOwn(value, step))
        throw new InvalidInput(`the reference ${reference} leads nowhere`);
      value = Array.isArray(value) ? value[Number(step)] : value[step];
    }
    return value ?? null;
  }

  /** Resolves a chain of `$ref`s. Fields beside a `$ref` override those that it leads to. @throws InvalidInput */
  follow(value: Json | undefined, seen: string[] = []): JsonObject {
    const { $ref, ...beside } = objectIn(value);
    if (typeof $ref !== 'string') return beside;
    if (seen.includes($ref)) throw new InvalidInput(`the reference ${$ref} leads only to itself`);
    return { ...this.follow(this.at($ref), [...seen, $ref]), ...beside };
  }
}
