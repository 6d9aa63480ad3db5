import { fileURLToPath } from 'node:url';

/** The path of one of Writ's own files. The root is found from this module's place in dist/. */
export const installed = (path: string): string =>
  fileURLToPath(new URL(`../../../../../${path}`, import.meta.url));

export const entryOf = (app: string): string => installed(`dist/apps/${app}/src/main.js`);
