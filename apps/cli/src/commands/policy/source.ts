import {
  decodeText,
  describePath,
  InvalidInput,
  LIMITS,
  messageOf,
  orInvalid,
  Unreadable,
  withoutBom,
  type Fault,
  type Json,
} from '#contracts';
import { formatOf, parseFile, STDIN, withFile } from '../input.js';
import { locate, rootSpot, type Spot } from './locate.js';

export interface Place {
  file: string;
  line: number;
  column: number;
}

export interface Diagnostic extends Place {
  severity: 'error' | 'warning';
  /** Like `rules[0].when`. Empty for the file as a whole. */
  path: string;
  message: string;
}

type PlacedFault = Fault & { within?: number; isWarning?: boolean };

export const describePlace = ({ file, line, column }: Place): string => `${file}:${line}:${column}`;

export const describeDiagnostic = ({ severity, path, message, ...place }: Diagnostic): string =>
  `${describePlace(place)}: ${severity}: ${path && `${path}: `}${message}`;

export const isError = ({ severity }: Diagnostic): boolean => severity === 'error';

/** A YAML or JSON file that can say where each of its parts is. */
export class Source {
  /** Undefined if the file cannot be read, and then `faults` says why. */
  readonly value: Json | undefined;
  readonly #faults: Fault[] = [];
  readonly #text: string;
  #root: Spot | undefined;

  constructor(
    readonly file: string,
    text: string | InvalidInput,
    holdsCalls = false,
  ) {
    this.#text = text instanceof InvalidInput ? '' : withoutBom(text);
    const read =
      text instanceof InvalidInput ? text : orInvalid(() => parseFile(file, this.#text, holdsCalls));
    if (!(read instanceof InvalidInput)) this.value = read;
    else
      this.#faults =
        read instanceof Unreadable ? read.faults : [{ path: [], message: read.message, offset: 0 }];
  }

  static async read(file: string, { holdsCalls = false } = {}): Promise<Source> {
    const text = await withFile(file, (bytes) => {
      if (bytes.length > LIMITS.bundleBytes)
        throw new InvalidInput(`it is larger than ${LIMITS.bundleBytes} bytes`);
      return decodeText(bytes);
    }).catch((error: unknown) => new InvalidInput(messageOf((error as Error).cause)));
    return new Source(file, text, holdsCalls);
  }

  get faults(): Diagnostic[] {
    return this.diagnose(this.#faults);
  }

  /** In the order of the file. */
  diagnose(faults: PlacedFault[]): Diagnostic[] {
    return faults
      .map((fault): Diagnostic => ({
        ...this.placeOf(fault),
        severity: fault.isWarning ? 'warning' : 'error',
        path: describePath(fault.path),
        message: fault.message,
      }))
      .sort((a, b) => a.line - b.line || a.column - b.column);
  }

  placeOf({ path, offset, within }: Omit<PlacedFault, 'message'>): Place {
    const at =
      offset ?? locate(this.#text, (this.#root ??= rootSpot(this.#text, formatOf(this.file))), path, within);
    const lines = this.#text.slice(0, at).split(/\r\n?|\n/);
    return {
      file: this.file === STDIN ? '<stdin>' : this.file,
      line: lines.length,
      column: (lines.at(-1)?.length ?? 0) + 1,
    };
  }
}
