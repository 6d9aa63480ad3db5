// Verifies a tenant's log, and that it extends the checkpoint that the last run kept. Then it keeps a new one.
// Usage: WRIT_URL=… WRIT_TOKEN=… node audit-check.js KEYRING_FILE CHECKPOINT_FILE
import { log } from 'node:console';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import process from 'node:process';
import { readLines, verifyEvidence, WritClient } from 'writ';

const [keyringFile, checkpointFile] = process.argv.slice(2);
const read = (file) => JSON.parse(readFileSync(file, 'utf8'));
const { ledger } = new WritClient({ url: process.env.WRIT_URL, token: process.env.WRIT_TOKEN });

// Taken before the export, so that it vouches for nothing that this run has not seen.
const checkpoint = await ledger.checkpoint();
const { counts, faults, unproved } = await verifyEvidence(readLines(await ledger.evidence()), {
  keys: read(keyringFile),
  earlier: existsSync(checkpointFile) ? read(checkpointFile) : checkpoint,
});

log(JSON.stringify({ counts, faults, unproved }, null, 2));
if (faults.length > 0) process.exitCode = 2;
else {
  writeFileSync(checkpointFile, JSON.stringify(checkpoint));
  if (unproved.length > 0) process.exitCode = 3;
}
