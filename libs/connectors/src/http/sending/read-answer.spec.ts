import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { LIMITS } from '#contracts';
import { aTool, SEEDED } from '../../../../../test/support/fixtures.js';
import { SCRUBBED, scrubberFor } from '#egress';
import { READ_BYTES } from '../../shared/sending/results.js';
import { readAnswer } from './read-answer.js';

const SECRET = 'zq-0123456789';
const ECHO = JSON.stringify({ echo: SECRET });

async function read(body: string | Buffer, headers = {}, whole = true) {
  const response = { status: 200, headers, body: Buffer.from(body), whole };
  return (await readAnswer(response, READ_BYTES, aTool(), scrubberFor([SECRET]))).result;
}
const typed = (type: string) => ({ 'content-type': type });
const bytesOf = ({ body }) => Buffer.from(body, 'base64');

describe('a result', () => {
  it.each([
    ['identity', Buffer.from(ECHO)],
    ['GZIP', gzipSync(ECHO)],
    ['deflate', deflateSync(ECHO)],
    ['br', brotliCompressSync(ECHO)],
  ])('in %s is decoded, then scrubbed', async (encoding, body) => {
    expect(await read(body, { 'content-encoding': encoding })).toEqual({
      ...{ body: { echo: SCRUBBED }, trust: 'untrusted' },
      ...{ truncated: false, status: 200, scrubbed: true, headers: {} },
    });
  });

  it.each(['compress', 'gzip'])('that cannot be decoded as %s is dropped', async (encoding) => {
    expect(await read(ECHO, { 'content-encoding': encoding })).toMatchObject({ body: '', truncated: true });
  });

  it.each(['{"a": 1, "a": 2}', '"\\ud83d"', '<html>'])(
    'stays text where JSON would not keep %s',
    async (text) => expect((await read(text, { 'content-type': 'application/json' })).body).toBe(text),
  );

  it('is null when empty, and text when it says so', async () => {
    expect(await read('', { 'content-encoding': 'gzip' })).toMatchObject({ body: null, truncated: false });
    expect((await read('1', { 'content-type': 'text/plain' })).body).toBe('1');
  });

  it('is capped after decoding, between characters', async () => {
    const { body, truncated } = await read(gzipSync('€'.repeat(1_000_000)), { 'content-encoding': 'gzip' });
    expect([truncated, new Set(body as string)]).toEqual([true, new Set('€')]);
    expect(Buffer.byteLength(body as string)).toBeLessThanOrEqual(LIMITS.resultBytes);
  });

  it('keeps no beginning of a secret that the cap or the downstream cut through', async () => {
    const capped = await read('.'.repeat(LIMITS.resultBytes - 6) + SECRET);
    const broken = await read('.'.repeat(2000) + SECRET.slice(0, -1), {}, false);
    for (const { body, truncated } of [capped, broken])
      expect([truncated, (body as string).includes('zq')]).toEqual([true, false]);
  });
});

describe('a charset', () => {
  const marked = Buffer.from('\uFEFFSão João', 'utf16le');

  it.each([
    ['text/plain; charset=ISO-8859-1', Buffer.from('São João', 'latin1'), 'São João'],
    ['Text/CSV;Charset="windows-1252"', Buffer.from([0x80, 0x35]), '€5'],
    ['text/plain; charset=Shift_JIS', Buffer.from([0x93, 0xfa, 0x96, 0x7b]), '日本'],
    ['text/plain; charset=utf-16', Buffer.from(marked).swap16(), 'São João'],
    ['text/plain', marked, 'São João'],
    ['text/plain; charset=iso-8859-1', Buffer.from('\uFEFFSão'), 'São'],
    ['image/svg+xml', Buffer.from('<svg/>'), '<svg/>'],
  ])('is followed in %s', async (type, bytes, text) => {
    expect((await read(bytes, typed(type))).body).toBe(text);
  });

  it.each([
    ['application/json', Buffer.from('"São"', 'latin1')],
    ['text/plain; charset=us-ascii', Buffer.from('São', 'latin1')],
    ['text/plain; charset=ebcdic', Buffer.from('abc')],
    ['text/plain', Buffer.from('€').subarray(0, 2)],
    ['application/pdf; charset=iso-8859-1', Buffer.from('%PDF-1.7')],
    ['application/vnd.ms-excel; charset=iso-8859-1', Buffer.from([0xd0, 0xcf, 0, 1])],
  ])('that does not fit leaves %s as bytes', async (type, bytes) => {
    expect(await read(bytes, typed(type))).toMatchObject({
      body: bytes.toString('base64'),
      encoding: 'base64',
      truncated: false,
    });
  });

  it('hides no secret, whether it is right or wrong', async () => {
    const type = typed('text/plain; charset=utf-16le');
    expect((await read(Buffer.from(`a ${SECRET}`, 'utf16le'), type)).body).toBe(`a ${SCRUBBED}`);
    expect(bytesOf(await read(` ${SECRET}`, type)).toString()).toBe(` ${SCRUBBED}`);
  });
});

describe('bytes', () => {
  const PNG = typed('image/png');

  it('come back exactly', async () => {
    await fc.assert(
      fc.asyncProperty(fc.uint8Array({ minLength: 1 }), async (bytes) => {
        expect(bytesOf(await read(Buffer.from(bytes), PNG))).toEqual(Buffer.from(bytes));
      }),
      SEEDED,
    );
  });

  it('are capped, and keep no beginning of a secret', async () => {
    const result = await read(`${'.'.repeat(LIMITS.resultBytes - 6)}${SECRET}${'.'.repeat(9999)}`, PNG);
    expect([result.truncated, bytesOf(result).includes('zq')]).toEqual([true, false]);
    expect(bytesOf(result).length).toBeLessThanOrEqual(LIMITS.resultBytes);
  });
});
