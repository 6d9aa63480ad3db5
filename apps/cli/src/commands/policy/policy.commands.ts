import type { Command } from 'commander';
import { dataCommand, lazyAction, repeated } from '../command.js';

const BUNDLE_OPTION = [
  '--bundle <file>',
  'use this bundle, and not the one that the scenarios name',
] as const;

/** The commands for those who write bundles. */
export function addPolicyCommands(program: Command): void {
  dataCommand(program, 'init', 'write a small bundle, its scenarios, and a JSON Schema for editors')
    .argument('[directory]', 'where to write them', '.')
    .option('--api <url>', 'the base URL of your API', 'https://api.example')
    .option('--network <range>', 'an address range that the connector may reach; repeatable', repeated)
    .action(lazyAction(async () => (await import('./init.js')).init));

  program
    .command('schema')
    .description("print this release's JSON Schema for bundles")
    .action(lazyAction(async () => (await import('./init.js')).printSchema));

  dataCommand(program, 'check', 'find the faults of bundles, with no server')
    .argument('<files...>', 'YAML or JSON; - reads standard input')
    .option('--strict', 'fail on a warning too')
    .addHelpText('after', '\nExits with 1 if there is an error.')
    .action(lazyAction(async () => (await import('./check.js')).check));

  dataCommand(
    program,
    'test',
    'decide the calls of scenarios and compare with what they expect, with no server',
  )
    .argument('<files...>', 'scenarios, as YAML or JSON')
    .option(...BUNDLE_OPTION)
    .addHelpText('after', '\nExits with 1 if a file is faulty, and 2 if a call is not decided as expected.')
    .action(lazyAction(async () => (await import('./run-scenarios.js')).runScenarios));

  const explain = program.command('explain').description('show, layer by layer, what decided');
  dataCommand(explain, 'intent <id>', 'a past intent, from its audit record').action(
    lazyAction(async () => (await import('./explain.js')).explainIntent),
  );
  dataCommand(explain, 'call <tool>', 'a call under a grant, as of now; nothing is executed')
    .argument('[arguments...]', 'each is name=text, or name:=JSON')
    .requiredOption('--grant <file>', 'the file that tasks create or delegate wrote')
    .option('--arguments <file>', 'arguments as YAML or JSON; - reads standard input')
    .action(lazyAction(async () => (await import('./explain.js')).explainCall));
  dataCommand(explain, 'scenario <file> [name]', "the calls of a file's scenarios, or of one, with no server")
    .option(...BUNDLE_OPTION)
    .action(lazyAction(async () => (await import('./explain.js')).explainScenario));
}
