import { z } from 'zod';
import {
  maySign,
  NO_INTAKE,
  Summary,
  validate,
  withIntent,
  xorIds,
  type Leaf,
  type Signed,
} from '#contracts';
import type { Keyring } from '#crypto';
import type { Entry } from './entry.js';
import { readGenuine } from './signed.js';

export interface Doubt {
  /** The intent concerned, where one can be named. */
  id?: string | undefined;
  message: string;
}

const Unknown = z.object({ outcome: z.object({ status: z.literal('unknown') }) });

/** Counts an export's intents, sealed and open, to compare them with the intake that audit signed. */
export class Census {
  #seen = NO_INTAKE;
  /** The intents whose outcome was `unknown`. Only these can have a second leaf, which must not count twice. */
  readonly #unknown = new Set<string>();

  constructor(private readonly tenant: string) {}

  /** An intent with no summary was decided before audit counted intents, so it is left out. @throws InvalidInput */
  takeSealed({ content }: Entry, { id, documents = [] }: Leaf): void {
    if (!documents.some(({ kind }) => kind === 'decision-summary') || this.#unknown.has(id)) return;
    this.#seen = withIntent(this.#seen, validate(z.guid(), id));
    if (Unknown.safeParse(content).success) this.#unknown.add(id);
  }

  /** @throws InvalidInput */
  takeOpen(summary: Signed, keyring: Keyring): void {
    const Open = z.object({
      kind: z.literal('decision-summary'),
      tenant: z.literal(this.tenant),
      intentId: z.guid(),
    });
    const { intentId } = validate(Open, readGenuine(Summary, summary, maySign, 'summary', keyring));
    this.#seen = withIntent(this.#seen, intentId);
  }

  doubts({ count, ids } = NO_INTAKE): Doubt[] {
    const missing = count - this.#seen.count;
    if (missing === 0 && ids === this.#seen.ids) return [];
    if (missing === 1)
      return [
        {
          id: xorIds(ids, this.#seen.ids),
          message: 'it reached audit, and was removed before it was sealed',
        },
      ];
    const message =
      missing > 0
        ? `${missing} intents reached audit, and were removed before they were sealed`
        : 'the intents are not those that audit counted, so one may have been removed before it was sealed';
    return [{ message }];
  }
}
