import { Problem } from '#contracts';
import type { Database, Transaction } from '#database';

interface Answer {
  by: string;
  /** The status that it asks for. Any other than `rejected` is a yes. */
  status: string;
  /** Of what the person read. Only a no can do without one. */
  fingerprint: string | undefined;
}

interface PromptState {
  /** How a refusal names it, like "The plan". */
  name: string;
  status: string;
  fingerprint: string;
  /** Who gave it this status. Without it, the same answer again is refused like any late one. */
  answeredBy?: string | undefined;
  /** Added to the refusal of a late answer. */
  whyClosed?: string | undefined;
}

/** What one kind of prompt does at each step of an answer. Every step runs under the prompt's lock. */
interface AnswerSteps<Prompt, Item> {
  /** @throws Problem if this person may not give this answer */
  authorize(prompt: Prompt): void;
  /** For a kind that stores its expiry or cancellation. Closes a prompt that can no longer be approved, and says why. */
  closeIfLapsed?(tx: Transaction, prompt: Prompt, now: number): Promise<string | undefined>;
  stateOf(prompt: Prompt, now: number): PromptState;
  /** Stores a new answer, and puts a yes into force. */
  record(tx: Transaction, prompt: Prompt, now: number): Promise<void>;
  /** Appends a repeated yes to the authority log again, since the bus may not have taken the first. */
  republish?(tx: Transaction, prompt: Prompt): Promise<unknown>;
  show(tx: Transaction, prompt: Prompt, now: number): Item | Promise<Item>;
}

/** The refusal of an answer that comes too late. */
export const closed = (name: string, status: string, why = ''): Problem =>
  new Problem(
    status === 'expired' ? 'approval_expired' : 'not_pending',
    `${name} is ${status}. ${why}`.trim(),
  );

/**
 * The checks that every answer meets, in order. Returns what remains to do.
 * A late answer's refusal is returned and not thrown, so that a closing by `closeIfLapsed` commits.
 */
async function check<Prompt, Item>(
  tx: Transaction,
  steps: AnswerSteps<Prompt, Item>,
  prompt: Prompt,
  answer: Answer,
  now: number,
): Promise<Problem | (() => Promise<Item>)> {
  steps.authorize(prompt);
  const lapse = await steps.closeIfLapsed?.(tx, prompt, now);
  const { name, status, fingerprint, answeredBy, whyClosed = lapse } = steps.stateOf(prompt, now);
  const isAsRead =
    answer.fingerprint === undefined ? answer.status === 'rejected' : answer.fingerprint === fingerprint;
  // Someone who never heard that their answer was taken sends it again.
  const isRepeat = status === answer.status && answeredBy === answer.by && isAsRead;
  if (status !== 'pending' && !isRepeat) return closed(name, status, whyClosed);
  if (!isAsRead) throw new Problem('fingerprint_mismatch', `${name} has another fingerprint. Read it again.`);

  return async () => {
    if (!isRepeat) await steps.record(tx, prompt, now);
    else if (status !== 'rejected') await steps.republish?.(tx, prompt);
    return steps.show(tx, prompt, now);
  };
}

/** Takes answers to several prompts in one transaction. Every answer counts, or none does. */
export async function answerPrompts<Prompt, Item>(
  database: Database,
  lock: (tx: Transaction) => Promise<{ prompt: Prompt; answer: Answer }[]>,
  steps: AnswerSteps<Prompt, Item>,
): Promise<Item[]> {
  const result = await database.transaction(async (tx) => {
    const locked = await lock(tx);
    const now = await tx.now();
    const checked = [];
    for (const { prompt, answer } of locked) {
      const next = await check(tx, steps, prompt, answer, now);
      if (next instanceof Problem) return next;
      checked.push(next);
    }
    const items: Item[] = [];
    for (const next of checked) items.push(await next());
    return items;
  });
  if (result instanceof Problem) throw result;
  return result;
}

/**
 * Takes a person's answer to one prompt.
 * @param lock finds the prompt among those that the person may see, and locks it
 */
export async function answerPrompt<Prompt, Item>(
  database: Database,
  answer: Answer,
  lock: (tx: Transaction) => Promise<Prompt>,
  steps: AnswerSteps<Prompt, Item>,
): Promise<Item> {
  const [item] = await answerPrompts(database, async (tx) => [{ prompt: await lock(tx), answer }], steps);
  return item as Item;
}
