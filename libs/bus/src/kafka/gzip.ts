import { constants, gzipSync, unzipSync } from 'node:zlib';
import kafkajs, { type CompressionTypes } from 'kafkajs';

/** Replaces kafkajs's gzip, which takes three times the CPU, and a trip to the thread pool for every 16 KB. */
export function quickGzip(): CompressionTypes {
  const { GZIP } = kafkajs.CompressionTypes;
  const codec = {
    compress: ({ buffer }: { buffer: Buffer }) => gzipSync(buffer, { level: constants.Z_BEST_SPEED }),
    decompress: (buffer: Buffer) => unzipSync(buffer),
  };
  kafkajs.CompressionCodecs[GZIP] = () => codec;
  return GZIP;
}
