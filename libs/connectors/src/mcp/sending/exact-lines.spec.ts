import { ExactLines } from './exact-lines.js';

const ID = '1790000000000000123';

test.each(['\n', '\r\n', '\r'])(
  'an event whose lines end in %j comes out at once, wherever it is split',
  (end) => {
    const event = (id) => Buffer.from(`id: ${ID}${end}data: {"é \\"${ID}":${id}}${end}${end}`);
    const given = event(ID);
    for (let at = 0; at <= given.length; at++) {
      const lines = new ExactLines();
      const parts = [given.subarray(0, at), given.subarray(at)].map((chunk) => lines.push(chunk));
      expect(Buffer.concat(parts).toString()).toBe(event(`"${ID}"`).toString());
    }
  },
);
