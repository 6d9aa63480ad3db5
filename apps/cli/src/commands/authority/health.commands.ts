import { Argument, type Command } from 'commander';
import { HealthReport, validate, type AgentHealth } from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { server } from '../server.js';
import { fields } from '../../output/terminal.js';

const describeHealth = ({ agent, status, until }: AgentHealth): string[] =>
  fields({ Agent: agent, Status: status, Until: until });

async function reportHealth(
  agent: string,
  status: string,
  options: Output & { validFor?: string },
): Promise<void> {
  const body = validate(HealthReport, { status, validFor: options.validFor });
  report(options, await server().access.reportHealth(agent, body), describeHealth);
}

async function showHealth(agent: string, options: Output): Promise<void> {
  report(options, await server().access.health(agent), describeHealth);
}

export function addHealthCommands(program: Command): void {
  const health = program.command('health').description('say which agents can take work');
  dataCommand(health, 'report', "report an agent's health")
    .argument('<agent>', "the agent's id")
    .addArgument(new Argument('<status>', 'how it is').choices(HealthReport.shape.status.options))
    .option('--valid-for <duration>', 'how long the report holds (default: 5m)')
    .action(action(reportHealth));
  dataCommand(health, 'show <agent>', "show an agent's health").action(action(showHealth));
}
