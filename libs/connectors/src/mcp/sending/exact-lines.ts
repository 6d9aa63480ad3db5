import { MCP_LIMITS, quoteInexactNumbers } from '#contracts';

/** The fields of an event stream that hold no JSON. */
const NOT_DATA = /^(id|retry|event)?:/;

/**
 * Quotes the numbers in a server's messages that the SDK's `JSON.parse` would round. It works a line at a time, since
 * no JSON string spans lines, and in Latin-1, which keeps every byte.
 */
export class ExactLines {
  #rest = '';

  /** @param isLeftAlone asked of a line that would change */
  constructor(private readonly isLeftAlone: (line: string) => boolean = () => false) {}

  /** The lines that this chunk completes. @throws RangeError */
  push(chunk: Uint8Array): Buffer {
    const text = Buffer.from(chunk).toString('latin1');
    // An event stream may end its lines with CR alone.
    const end = Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1;
    const whole = end > 0 ? this.#rest + text.slice(0, end) : '';
    this.#rest = end > 0 ? text.slice(end) : this.#rest + text;
    if (this.#rest.length > MCP_LIMITS.messageBytes) throw new RangeError('The answer is too large.');
    return this.#quote(whole);
  }

  end(): Buffer {
    return this.#quote(this.#rest);
  }

  #quote(text: string): Buffer {
    const lines = text.split(/(?<=[\r\n])/).map((line) => {
      const quoted = NOT_DATA.test(line) ? line : quoteInexactNumbers(line);
      return quoted === line || this.isLeftAlone(line) ? line : quoted;
    });
    return Buffer.from(lines.join(''), 'latin1');
  }
}
