import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { installed } from '../installation.js';
import type { Program } from '../processes/child.js';

const OLDEST_JAVA = 17;

interface Runtime {
  java: string;
  /** The folder of Kafka's jars. */
  jars: string;
}

/** The `java` of JAVA_HOME, or else of the PATH, that is new enough for Kafka. */
export async function findJava(): Promise<string | undefined> {
  const { JAVA_HOME } = process.env;
  for (const java of [JAVA_HOME && join(JAVA_HOME, 'bin', 'java'), await which('java', { nothrow: true })]) {
    if (!java) continue;
    const { stderr } = await promisify(execFile)(java, ['-version']).catch(() => ({ stderr: '' }));
    if (Number(/version "(\d+)/.exec(stderr)?.[1]) >= OLDEST_JAVA) return java;
  }
  return undefined;
}

/** The content of an @argfile, which keeps passwords off the command line that every user can see. */
export const argumentFile = (args: string[]): string =>
  args.map((argument) => `"${argument.replace(/["\\]/g, '\\$&')}"\n`).join('');

export const properties = (values: Record<string, string | number | boolean>): string =>
  Object.entries(values)
    .map(([name, value]) => `${name}=${String(value)}\n`)
    .join('');

export const javaProgram = ({ java, jars }: Runtime, name: string, cwd: string, args: string[]): Program => ({
  name,
  cwd,
  command: java,
  args: [
    // A quick start matters more here than the last of the throughput.
    '-XX:TieredStopAtLevel=1',
    '-XX:+UseSerialGC',
    '-XX:-UsePerfData',
    ...(process.platform === 'linux' ? ['-XX:+UseTransparentHugePages'] : []),
    '-Xms128m',
    '-Xmx768m',
    '-Djava.net.preferIPv4Stack=true',
    `-Dlog4j2.configurationFile=${installed('infra/kafka/log4j2.properties')}`,
    '-cp',
    join(jars, '*'),
    ...args,
  ],
  // Java decodes paths by the locale.
  env: { LC_ALL: 'C.UTF-8' },
});
