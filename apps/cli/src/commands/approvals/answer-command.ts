import type { Command } from 'commander';
import type { AccessAnswer, VoteRequest } from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';

export const describeAnswer = ({ by, at, comment }: AccessAnswer): string =>
  `${by} at ${at}${comment ? `: ${comment}` : ''}`;

/** Answers a request for more authority. The fingerprint is never fetched: it is what the person has read. */
export function answerCommand<Item>(
  parent: Command,
  name: string,
  description: string,
  send: (id: string, vote: VoteRequest) => Promise<Item>,
  describe: (item: Item) => string[],
): void {
  const answer = async (id: string, { json, ...vote }: Output & VoteRequest): Promise<void> =>
    report({ json }, await send(id, vote), describe);
  dataCommand(parent, `${name} <id>`, description)
    .requiredOption('--fingerprint <digest>', 'as show printed it')
    .option('--comment <text>', 'for the record')
    .action(action(answer));
}
