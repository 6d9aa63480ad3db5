import type { Command } from 'commander';
import type { Output } from '../command.js';
import { readLine } from '../input.js';
import { remark } from '../../output/terminal.js';

export const CHOICES = ['approve', 'reject'] as const;
export type Choice = (typeof CHOICES)[number];

export interface VoteOptions extends Output {
  fingerprint?: string;
  comment?: string;
}

export const withVoteOptions = (command: Command): Command =>
  command
    .option('--fingerprint <digest>', 'as show printed it; left out, you are shown it and asked')
    .option('--comment <text>', 'kept in the audit record');

/** Shows what is to be answered, and resolves only if the person agrees. */
export async function confirm(shown: string[], what: string, otherwise = ''): Promise<void> {
  remark(...shown, '', `Type yes to ${what}.`);
  if (!/^y(es)?$/i.test((await readLine()).trim()))
    throw new Error(`Nothing was sent. Answer yes${otherwise}.`);
}
