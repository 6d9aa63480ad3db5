import { createReadStream, createWriteStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Option, type Command } from 'commander';
import { readLines, verifyEvidence, type Verification } from '#client';
import { Jwks, LogName, messageOf, Signed, type Retention } from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { readInput, STDIN } from '../input.js';
import { server } from '../server.js';

interface VerifyOptions extends Output {
  keys: string;
  checkpoint?: string;
  save?: string;
}

export const logOption = (): Option =>
  new Option('--log <log>', 'ended records, or the trail of changes (default: records)').choices(
    LogName.options,
  );

export const writeOut = (stream: Readable, file: string | undefined): Promise<void> =>
  pipeline(stream, file === undefined ? process.stdout : createWriteStream(file, { mode: 0o600 }));

function describe({ checkpoint, counts, faults, unproved }: Verification, hasEarlier: boolean): string[] {
  const { log, tenant, treeSize, at } = checkpoint;
  if (faults.length > 0)
    return [
      ...faults.map(({ kind, id, message }) => `${kind.padEnd(9)} ${id ?? '-'}: ${message}`),
      'The export does NOT verify.',
    ];
  if (unproved.length > 0)
    return [
      ...unproved.map(({ id, message }) => `unproved  ${id ?? '-'}: ${message}`),
      `The ${treeSize} sealed ${log} of ${tenant} show no fault, but the export is NOT proved in full.`,
    ];
  return [
    `The ${treeSize} ${log} of ${tenant} verify, up to the checkpoint of ${at}.`,
    ...(counts.redacted > 0
      ? [
          `${counts.redacted} are redacted, and were checked against what the services signed without the values.`,
        ]
      : []),
    ...(counts.erased > 0 ? [`${counts.erased} had their arguments erased, after their retention.`] : []),
    hasEarlier
      ? 'The log extends the earlier checkpoint.'
      : 'Without --checkpoint, a log that was cut back would verify too.',
  ];
}

async function verify(file: string, options: VerifyOptions): Promise<void> {
  const keys = await readInput(options.keys, Jwks);
  const earlier = options.checkpoint === undefined ? undefined : await readInput(options.checkpoint, Signed);
  const lines = readLines(file === STDIN ? process.stdin : createReadStream(file));
  const result = await verifyEvidence(lines, { keys, earlier }).catch((error: unknown) => {
    throw new Error(`${file}: ${messageOf(error)}`, { cause: error });
  });
  report(options, result, () => describe(result, earlier !== undefined));
  if (result.faults.length > 0) {
    process.exitCode = 2;
    return;
  }
  if (result.unproved.length > 0) process.exitCode = 3;
  if (options.save !== undefined)
    await writeFile(options.save, `${JSON.stringify(result.checkpoint.signed)}\n`);
}

interface RetentionOptions extends Output {
  label?: string;
  region?: string;
  remove?: boolean;
}

/** Sets or removes the rule for this label and region. A new one goes first, so that it takes effect. */
function withRule(
  { rules = [], ...rest }: Retention,
  keep: string | undefined,
  { label, region, remove = false }: RetentionOptions,
): Retention {
  if (remove === (keep !== undefined))
    throw new Error('With --label or --region, give either a time or --remove.');
  const at = rules.findIndex((rule) => rule.label === label && rule.region === region);
  if (at < 0 && remove) throw new Error('No rule has that label and region.');
  const rule = keep === undefined ? [] : [{ label, region, keep }];
  return { ...rest, rules: at < 0 ? [...rule, ...rules] : rules.toSpliced(at, 1, ...rule) };
}

const describeRetention = ({ keep, rules = [] }: Retention): string[] => [
  `Argument values are kept for at least ${keep}${rules.length > 0 ? ', or by the first of these that matches:' : '.'}`,
  ...rules.map(
    (rule) => `  ${rule.keep} for label ${rule.label ?? '(any)'} in region ${rule.region ?? '(any)'}`,
  ),
];

async function retention(keep: string | undefined, options: RetentionOptions): Promise<void> {
  const { ledger } = server();
  const isRule = (options.label ?? options.region) !== undefined;
  if (options.remove && !isRule) throw new Error('--remove needs --label or --region.');
  const wanted = isRule
    ? withRule(await ledger.retention(), keep, options)
    : keep === undefined
      ? undefined
      : { keep };
  report(options, await (wanted ? ledger.setRetention(wanted) : ledger.retention()), describeRetention);
}

async function erase({ principal, ...options }: Output & { principal?: string }): Promise<void> {
  let erased = 0;
  let more = true;
  while (more) {
    const batch = await server().ledger.erase({ principal });
    [erased, more] = [erased + batch.erased, batch.more];
  }
  report(options, { erased }, () => [`Erased the argument values of ${erased} records.`]);
}

export function addLedgerCommands(audit: Command): void {
  dataCommand(audit, 'checkpoint', "print a log's signed checkpoint, to keep somewhere else; always JSON")
    .addOption(logOption())
    .action(
      action(async ({ log }: { log?: LogName }) =>
        report({ json: true }, await server().ledger.checkpoint(log), () => []),
      ),
    );
  dataCommand(
    audit,
    'proof <intent>',
    "print the proof that a record is in its tenant's log; always JSON",
  ).action(
    action(async (intentId: string) =>
      report({ json: true }, await server().ledger.proof(intentId), () => []),
    ),
  );
  dataCommand(
    audit,
    'verify <export>',
    'check an export, with no server; exits with 2 if it was tampered with, and with 3 if it is not proved in full',
  )
    .requiredOption('--keys <file>', "Writ's public keys, as /.well-known/jwks.json gave them")
    .option('--checkpoint <file>', 'an earlier checkpoint, which the log must extend')
    .option('--save <file>', "write the export's checkpoint here if it has no fault")
    .action(action(verify));
  dataCommand(audit, 'retention [keep]', 'show or set how long argument values are kept, like 400d')
    .option('--label <label>', 'only for tools with this label')
    .option('--region <region>', 'only for connectors in this region')
    .option('--remove', 'remove the rule for that label and region')
    .action(action(retention));
  dataCommand(
    audit,
    'erase',
    'erase the argument values whose retention has passed, without waiting for the timer',
  )
    .option('--principal <user>', "only this user's")
    .action(action(erase));
}
