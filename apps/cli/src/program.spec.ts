import { expect, test } from '@jest/globals';
import { commandLine } from './program.js';

const withAllBelow = (command) => [command, ...command.commands.flatMap(withAllBelow)];
const commands = withAllBelow(commandLine('0.0.0'));

test('every command, argument and flag is described', () => {
  const undescribed = commands.flatMap((command) => [
    ...(command.description() ? [] : [command.name()]),
    ...[...command.registeredArguments, ...command.options]
      .filter(({ description }) => !description)
      .map((part) => `${command.name()} ${part.name()}`),
  ]);
  expect(undescribed).toEqual([]);
});

test('all commands that print data take --json', () => {
  const withoutJson = commands
    .filter((command) => command.commands.length === 0 && !command.helpInformation().includes('--json'))
    .map((command) => command.name());
  expect(withoutJson.sort().join(' ')).toBe(
    'bridge demo download export lift migrate restore-admin schema token up',
  );
});
