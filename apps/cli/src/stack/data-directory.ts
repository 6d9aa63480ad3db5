import { createHmac, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { z } from 'zod';
import { jsonFile } from '#config';
import { messageOf, validate } from '#contracts';
import { MasterJwk } from '#crypto';

/** A local stack's files. Only their owner can read them, and a reader never sees half of one. */
export class DataDirectory {
  readonly root: string;

  constructor(path: string) {
    this.root = resolve(path);
  }

  path(...names: string[]): string {
    return resolve(this.root, ...names);
  }

  has(name: string): boolean {
    return existsSync(this.path(name));
  }

  read<Schema extends z.ZodType>(name: string, schema: Schema): z.output<Schema> {
    try {
      return validate(jsonFile(schema), this.path(name));
    } catch (error) {
      throw new Error(`${this.path(name)} cannot be used: ${messageOf(error)}`, { cause: error });
    }
  }

  /** @returns the file's path */
  write(name: string, content: string | object): string {
    const file = this.path(name);
    const draft = `${file}.${randomUUID()}`;
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    const text = typeof content === 'string' ? content : `${JSON.stringify(content, null, 2)}\n`;
    writeFileSync(draft, text, { mode: 0o600, flush: true });
    renameSync(draft, file);
    return file;
  }

  /** Derived from one key, so an account always has the same password and nothing else needs storing. */
  password(system: 'kafka' | 'postgres', account: string): string {
    const { k } = this.read('keys/passwords.json', MasterJwk);
    return createHmac('sha256', k).update(`${system}:${account}`).digest('hex').slice(0, 40);
  }
}
