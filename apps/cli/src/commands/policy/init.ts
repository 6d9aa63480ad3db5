import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { BaseUrl, Bundle, Networks } from '#contracts';
import { neededNetworks } from '../../imports/networks.js';
import { report, type Output } from '../../output/report.js';
import { checkFlags } from '../input.js';

const starter = (name: string): string => readFileSync(new URL(`starter/${name}`, import.meta.url), 'utf8');

/** For editors. It checks only the shape of a bundle, and `writ check` does the rest. */
const bundleSchema = (): object =>
  z.toJSONSchema(Bundle, { io: 'input', target: 'draft-7', unrepresentable: 'any' });

export function printSchema(): void {
  console.log(JSON.stringify(bundleSchema(), null, 2));
}

interface Options extends Output {
  api: string;
  network?: string[];
}

const HttpUrl = BaseUrl.refine((url) => /^https?:/i.test(url), 'must be an http or https URL');

function bundleFor({ api, network }: Options): string {
  checkFlags({ api, network }, { api: HttpUrl, network: Networks.optional() });
  return starter('bundle.yaml')
    .replace('networks: []', () => `networks: ${JSON.stringify(neededNetworks(api, network) ?? [])}`)
    .replace('https://api.example', () => JSON.stringify(api));
}

/** Writes all of the files, or none if one of them exists. */
export function init(directory: string, options: Options): void {
  const files = Object.entries({
    'bundle.yaml': bundleFor(options),
    'scenarios.yaml': starter('scenarios.yaml'),
    'bundle.schema.json': `${JSON.stringify(bundleSchema(), null, 2)}\n`,
  }).map(([name, content]) => ({ path: join(directory, name), content }));
  const taken = files.find(({ path }) => existsSync(path));
  if (taken) throw new Error(`${taken.path} exists already, so nothing was written. Name another directory.`);

  mkdirSync(directory, { recursive: true });
  for (const { path, content } of files) writeFileSync(path, content, { flag: 'wx' });
  report(options, { files: files.map(({ path }) => path) }, (written) => [
    `Wrote ${written.files.join(', ')}.`,
    `Next: writ test ${join(directory, 'scenarios.yaml')}`,
  ]);
}
