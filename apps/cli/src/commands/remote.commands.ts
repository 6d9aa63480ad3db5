import type { Command } from 'commander';
import { addApprovalCommands } from './approvals/approvals.commands.js';
import { addAuditCommands } from './audit/audit.commands.js';
import { addBundleCommands } from './bundles/bundle.commands.js';
import { addClientSecretCommands } from './credentials/client-secrets.commands.js';
import { addConnectionCommands } from './credentials/connections.commands.js';
import { addConsentCommands } from './approvals/consents.commands.js';
import { addCredentialCommands } from './credentials/credentials.commands.js';
import { addElevationCommands } from './approvals/elevations.commands.js';
import { addExtensionCommands } from './approvals/extensions.commands.js';
import { addGrantCommands } from './authority/grants.commands.js';
import { addGroupCommands } from './directory/groups.commands.js';
import { addHealthCommands } from './authority/health.commands.js';
import { addIdentityCommands } from './authority/identities.commands.js';
import { addImportCommands } from './bundles/import.commands.js';
import { addIntentCommands } from './intents/intents.commands.js';
import { addMcpCommands } from './mcp/mcp.commands.js';
import { addReportCommands } from './audit/reports.commands.js';
import { addRevocationCommands } from './authority/revocations.commands.js';
import { addScheduleCommands } from './authority/schedules.commands.js';
import { addScimCommands } from './directory/scim.commands.js';
import { addSecretCommands } from './credentials/secrets.commands.js';
import { addSendCommands } from './intents/send.commands.js';
import { addStopCommands } from './authority/stops.commands.js';
import { addSuspensionCommands } from './bundles/suspensions.commands.js';
import { addTaskCommands } from './authority/tasks.commands.js';
import { addTeamCommands } from './directory/teams.commands.js';
import { addTransmitterCommands } from './directory/transmitters.commands.js';

const ENVIRONMENT = `
Commands that talk to a server read:
  WRIT_URL    Writ's address
  WRIT_TOKEN  your access token; a command that takes --grant signs with that instead`;

/** The commands that talk to a running Writ. */
export function addRemoteCommands(program: Command): void {
  addBundleCommands(program);
  addSecretCommands(program);
  addIdentityCommands(program);
  addTaskCommands(program);
  addSendCommands(program);
  addApprovalCommands(program);
  addConsentCommands(program);
  addGrantCommands(program);
  addHealthCommands(program);
  addExtensionCommands(program);
  addElevationCommands(program);
  addScheduleCommands(program);
  addGroupCommands(program);
  addTeamCommands(program);
  addScimCommands(program);
  addTransmitterCommands(program);
  addConnectionCommands(program);
  addClientSecretCommands(program);
  addCredentialCommands(program);
  addImportCommands(program);
  addSuspensionCommands(program);
  addMcpCommands(program);
  addRevocationCommands(program);
  addStopCommands(program);
  addIntentCommands(program);
  addAuditCommands(program);
  addReportCommands(program);
  program.addHelpText('after', ENVIRONMENT);
}
