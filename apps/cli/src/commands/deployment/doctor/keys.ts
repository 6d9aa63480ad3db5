import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isDevelopmentKey, KEY_FILES } from '#config';
import { about, when, type Diagnosis } from './diagnosis.js';

const OTHERS = 0o007;

export function diagnoseKeys(variables: NodeJS.ProcessEnv, directory: string | undefined): Diagnosis[] {
  const folder = directory && join(directory, 'keys');
  const files = [
    ...KEY_FILES.flatMap((name) => variables[name] ?? []),
    ...(folder ? readdirSync(folder).map((name) => join(folder, name)) : []),
  ];
  const isPublic = (file: string): boolean =>
    file === variables.WRIT_KEYRING_FILE || file.endsWith('keyring.json');
  return [
    ...when(files.length === 0, 'note', 'None were checked. Name their directory with --dir.'),
    ...when(variables.WRIT_DEVELOPMENT === 'true', 'unsafe', 'WRIT_DEVELOPMENT lets development keys in.'),
    ...about(files.filter(isDevelopmentKey), 'unsafe', "a local stack's. Run: writ keys init --dir NEW"),
    ...about(
      files.filter((file) => (statSync(file).mode & OTHERS) !== 0 && !isPublic(file)),
      'unsafe',
      'open to every user of the machine. Run: chmod o= FILE',
    ),
  ];
}
