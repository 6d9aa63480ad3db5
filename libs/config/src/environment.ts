import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import { BaseUrl, decodeText, InvalidInput, Jwks, messageOf, parseJson, validate } from '#contracts';
import { CapacityEnvironment } from './capacity.js';

/** A JSON file that may be replaced while the process runs. It is parsed only when its text has changed. */
export class LiveFile<Content> {
  readonly #path: string;
  readonly #schema: z.ZodType<Content>;
  #last: { text: string; content: Content };

  constructor(path: string, schema: z.ZodType<Content>) {
    this.#path = resolve(path);
    this.#schema = schema;
    this.#last = this.#parse(decodeText(readFileSync(path)));
  }

  /** The content now: the same object for as long as the file is the same. A failure is an outage, not bad input. */
  read(): Content {
    try {
      const text = decodeText(readFileSync(this.#path));
      if (text !== this.#last.text) this.#last = this.#parse(text);
      return this.#last.content;
    } catch (error) {
      throw new Error(`${this.#path} cannot be used: ${messageOf(error)}`, { cause: error });
    }
  }

  /** The content now or, while the file is broken, as it last was. */
  readOrLast(): Content {
    try {
      return this.read();
    } catch {
      return this.#last.content;
    }
  }

  #parse(text: string): { text: string; content: Content } {
    return { text, content: validate(this.#schema, parseJson(text)) };
  }
}

/** A variable that names a JSON file, which must be valid at start and is read again whenever it is used. */
export const liveFile = <Content>(schema: z.ZodType<Content>) =>
  z.string().transform((path, context): LiveFile<Content> => {
    try {
      return new LiveFile(path, schema);
    } catch (error) {
      context.addIssue({ code: 'custom', message: messageOf(error) });
      return z.NEVER;
    }
  });

/** A variable that names a JSON file. It is read at start, and its content is the value. */
export const jsonFile = <Schema extends z.ZodType>(schema: Schema) =>
  liveFile(schema as z.ZodType<z.output<Schema>>).transform((file) => file.readOrLast());

export const commaList = <Item extends z.ZodType<string, string>>(item: Item) =>
  z
    .string()
    .transform((list) => list.split(',').map((entry) => entry.trim()))
    .pipe(z.array(item));

const Port = z.coerce.number().int().min(0).max(65535);

/** What every process of Writ reads. The descriptions and defaults are the manual's table of variables. */
export const ProcessEnvironment = z.object({
  WRIT_HOST: z.string().default('127.0.0.1').describe('The address to listen on'),
  WRIT_PORT: Port.describe('The port to listen on'),
  WRIT_METRICS_PORT: Port.optional().describe('The port that serves `/metrics`'),
  WRIT_METRICS_HOST: z.string().optional().describe('Its address, if not `WRIT_HOST`'),
  WRIT_DEVELOPMENT: z
    .string()
    .optional()
    .transform((value) => value === 'true')
    .describe('`writ up` sets `true`. Anything else means production'),
  WRIT_OIDC_ISSUER: z.url().describe('The identity provider'),
  WRIT_OIDC_TLS: z
    .stringbool()
    .default(true)
    .describe('`false` allows an issuer on plain http beyond loopback'),
  WRIT_LOG_LEVEL: z
    .enum(['debug', 'info', 'warn', 'error'])
    .default('info')
    .describe('`debug`, `info`, `warn` or `error`'),
  WRIT_PUBLIC_URL: BaseUrl.transform((url) => url.replace(/\/+$/, '')).describe(
    "The gateway's address, as people and downstream systems reach it",
  ),
  WRIT_KEYRING_FILE: liveFile(Jwks).describe("The services' public keys"),
  ...CapacityEnvironment.shape,
});
export type ProcessEnvironment = z.infer<typeof ProcessEnvironment>;

export const KEY_FILES = [
  'WRIT_KEYRING_FILE',
  'WRIT_SIGNING_KEY_FILE',
  'WRIT_SEALING_KEY_FILE',
  'WRIT_MASTER_KEY_FILE',
  'WRIT_GATEWAY_KEY_FILE',
];

export const isDevelopmentKey = (file: string | undefined): boolean =>
  jsonFile(z.object({ development: z.literal(true) })).safeParse(file).success;

/** Production must not run on a local stack's keys, which were kept unprotected on a developer's machine. */
export function refuseDevelopmentKeys(environment: NodeJS.ProcessEnv): void {
  if (environment.WRIT_DEVELOPMENT === 'true') return;
  const marked = KEY_FILES.filter((name) => isDevelopmentKey(environment[name]));
  if (marked.length > 0)
    throw new InvalidInput(
      `${marked.join(', ')}: these are a local stack's keys. Make your own with: writ keys init --dir NEW`,
    );
}
