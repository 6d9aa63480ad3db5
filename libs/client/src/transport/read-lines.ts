import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';

/** The lines of JSON Lines. They are split as bytes, because from Node 24 `readline` also ends one at U+2028. */
export async function* readLines(input: Readable): AsyncGenerator<string> {
  for await (const line of createInterface({ input: input.setEncoding('latin1'), crlfDelay: Infinity }))
    yield Buffer.from(line, 'latin1').toString();
}
