import { closeSync, mkdirSync, openSync, readFileSync, statSync } from 'node:fs';
import { copyFile, stat, truncate } from 'node:fs/promises';
import { dirname } from 'node:path';
import { MIB } from '#contracts';

const LARGEST = 64 * MIB;
const LAST_LINES = 15;

/** A program's log. The program appends to it directly, so no output is lost if the supervisor dies. */
export class LogFile {
  constructor(readonly path: string) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    this.withDescriptor(() => undefined);
  }

  get size(): number {
    return statSync(this.path).size;
  }

  withDescriptor<Value>(use: (descriptor: number) => Value): Value {
    const descriptor = openSync(this.path, 'a', 0o600);
    try {
      return use(descriptor);
    } finally {
      closeSync(descriptor);
    }
  }

  /** The last lines after this offset, without the stack frames that would crowd out the cause. */
  tail(from: number): string {
    const lines = readFileSync(this.path).subarray(from).toString().split('\n');
    return lines
      .filter((line) => line.trim() !== '' && !/^\s+at /.test(line))
      .slice(-LAST_LINES)
      .map((line) => `  ${line.slice(0, 1000).replace(/\p{Cc}/gu, ' ')}`)
      .join('\n');
  }

  /** Keeps one older generation. */
  async rotate(): Promise<void> {
    if ((await stat(this.path)).size < LARGEST) return;
    await copyFile(this.path, `${this.path}.1`);
    await truncate(this.path);
  }
}
