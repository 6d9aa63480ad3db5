import type { Transform } from 'node:stream';
import { MIMEType } from 'node:util';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import type { Response } from './exchange.js';

export interface Body {
  bytes: Buffer;
  /** Undefined if the bytes are not text, or are not valid in their charset. */
  text: string | undefined;
  mediaType: string | undefined;
  whole: boolean;
}

const DECOMPRESSORS = new Map<string, () => Transform>([
  ['gzip', createUnzip],
  ['x-gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

/** Files of these types are bytes, even where they happen to be valid as text, or a server names a charset. */
const BINARY_TYPE =
  /^(image|audio|video|font)\/(?!.*\+xml$)|^application\/(x-)?(octet-stream|pdf|zip|gzip|tar|protobuf|msgpack|cbor)$/;

/** A byte order mark outranks the declared charset, as in the WHATWG Encoding Standard. */
const MARKS = [
  ['efbbbf', 'utf-8'],
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
] as const;

/** What cannot be decompressed cannot be scrubbed, and is dropped. */
async function decompress(
  { headers, body, whole }: Response,
  most: number,
): Promise<Pick<Body, 'bytes' | 'whole'>> {
  const encoding = [headers['content-encoding'] ?? 'identity'].join().toLowerCase();
  if (encoding === 'identity' || body.length === 0) return { bytes: body, whole };
  const decompressor = DECOMPRESSORS.get(encoding)?.();
  const chunks: Buffer[] = [];
  let isWhole = whole && decompressor !== undefined;
  try {
    let size = 0;
    for await (const chunk of (decompressor?.end(body) ?? []) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((size += chunk.length) > most) throw new RangeError('too large');
    }
  } catch {
    isWhole = false;
  }
  return { bytes: Buffer.concat(chunks), whole: isWhole };
}

function typeOf({ headers }: Response): MIMEType | undefined {
  try {
    return new MIMEType([headers['content-type']].flat()[0] ?? '');
  } catch {
    return undefined;
  }
}

function textOf(bytes: Buffer, whole: boolean, type: MIMEType | undefined): string | undefined {
  if (bytes.length === 0) return '';
  if (BINARY_TYPE.test(type?.essence ?? '')) return undefined;
  const start = bytes.toString('hex', 0, 3);
  const charset =
    MARKS.find(([mark]) => start.startsWith(mark))?.[1] ?? type?.params.get('charset') ?? 'utf-8';
  try {
    // TextDecoder takes ASCII for windows-1252, in which every byte is valid.
    const decoder = new TextDecoder(/^(us-)?ascii$/i.test(charset) ? 'utf-8' : charset, { fatal: true });
    // As a stream, so that a body which was cut inside a character is still text.
    const text = decoder.decode(bytes, { stream: true }) + (whole ? decoder.decode() : '');
    return text.includes('\0') ? undefined : text;
  } catch {
    return undefined;
  }
}

/** @param most how many bytes the body may have once it is decompressed */
export async function readBody(response: Response, most: number): Promise<Body> {
  const { bytes, whole } = await decompress(response, most);
  const type = typeOf(response);
  return { bytes, whole, mediaType: type?.essence, text: textOf(bytes, whole, type) };
}
