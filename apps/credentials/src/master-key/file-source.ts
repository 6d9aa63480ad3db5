import type { LiveFile } from '#config';
import { importMasterKey, keysIn, type MasterFile, type MasterJwk, type NamedKey } from '#crypto';
import { missingKey, type KeySource } from './key-source.js';

/** Master keys in a file, each named by its kid. */
export class FileSource implements KeySource {
  constructor(private readonly file: LiveFile<MasterFile>) {}

  get kids(): string[] {
    return keysIn<MasterJwk>(this.file.readOrLast()).map(({ kid }) => kid);
  }

  current(): Promise<{ name: string; key: NamedKey }> {
    const jwk = this.file.readOrLast();
    return Promise.resolve({ name: jwk.kid, key: importMasterKey(jwk) });
  }

  holds(name: string): boolean {
    return this.kids.includes(name);
  }

  open(name: string): Promise<NamedKey> {
    const jwk = keysIn<MasterJwk>(this.file.readOrLast()).find(({ kid }) => kid === name);
    return jwk ? Promise.resolve(importMasterKey(jwk)) : Promise.reject(missingKey(name));
  }

  isSuperseded(name: string): boolean {
    return this.file.readOrLast().previous?.some(({ key }) => key.kid === name) ?? false;
  }
}
