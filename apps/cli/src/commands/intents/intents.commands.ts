import { Argument, Option, type Command } from 'commander';
import { clip, ListedState, ReconciliationRequest, type IntentItem, type State } from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { listCommand, reportList, type ListOptions } from '../list-command.js';
import { server } from '../server.js';

/** The start of what the downstream said. `--json` has all of it. */
function answerOf({ result }: IntentItem): string {
  if (!result) return '';
  const body = typeof result.body === 'string' ? result.body : JSON.stringify(result.body);
  return `${result.status ?? ''} ${clip(body, 200)}${body.length > 200 ? '…' : ''}`.trim();
}

const list = (options: ListOptions & { state?: State }): Promise<void> =>
  reportList(options, (query) => server().intents(query), {
    INTENT: ({ intentId }) => intentId,
    CREATED: ({ createdAt }) => createdAt,
    STATE: ({ state }) => state,
    PRINCIPAL: ({ principal }) => principal,
    TOOL: ({ tool }) => tool ?? '',
    REQUEST: ({ requestId }) => requestId,
    REASON: ({ reason }) => reason?.code ?? '',
    ANSWER: answerOf,
  });

async function reconcile(
  intentId: string,
  status: ReconciliationRequest['status'],
  options: Output & { evidence: string },
): Promise<void> {
  report(options, await server().reconcile({ intentId, status, evidence: options.evidence }), (outcome) => [
    `Intent ${outcome.intentId} is now recorded as ${outcome.status}.`,
  ]);
}

export function addIntentCommands(program: Command): void {
  const intents = program.command('intents').description('see what is waiting, or unknown');
  listCommand(intents, 'list', 'list intents, as an operator')
    .addOption(new Option('--state <state>', 'only those in this state').choices(ListedState.options))
    .action(action(list));

  dataCommand(program, 'reconcile <intent>', 'say what became of an intent whose outcome is unknown')
    .addArgument(
      new Argument('<status>', 'what happened').choices(ReconciliationRequest.shape.status.options),
    )
    .requiredOption('--evidence <text>', 'how you know')
    .action(action(reconcile));
}
