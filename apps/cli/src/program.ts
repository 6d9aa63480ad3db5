import { Command } from 'commander';
import { addPolicyCommands } from './commands/policy/policy.commands.js';
import { addRemoteCommands } from './commands/remote.commands.js';
import { addStackCommands } from './stack/stack.commands.js';

export function commandLine(version: string): Command {
  const program = new Command('writ')
    .version(version, '--version')
    .description('The control plane between AI agents and the systems they act on.')
    .showHelpAfterError('(add --help for usage)');
  addStackCommands(program);
  addPolicyCommands(program);
  addRemoteCommands(program);
  return program;
}
