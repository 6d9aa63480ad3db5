import { Readable } from 'node:stream';
import { expect, test } from '@jest/globals';
import { readLines } from './read-lines.js';

test('a line ends at LF or CRLF and at no other character, wherever the chunks end', async () => {
  const bytes = Buffer.from('"Zoë \u2028 \u2029 \u0085"\r\n"漢😀"\n"last"');
  const byteByByte = Readable.from(
    Array.from(bytes, (byte) => Buffer.of(byte)),
    { objectMode: false },
  );
  const lines = [];
  for await (const line of readLines(byteByByte)) lines.push(JSON.parse(line));
  expect(lines).toEqual(['Zoë \u2028 \u2029 \u0085', '漢😀', 'last']);
});
