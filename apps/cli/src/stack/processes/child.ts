import { spawn, type ChildProcess } from 'node:child_process';
import { SECOND } from '#contracts';
import type { LogFile } from './log-file.js';
import { tether } from './tether.js';

const STOP_TIME = 20 * SECOND;

/** All that a child inherits from our environment, which may hold anyone's secrets. */
const INHERITED = [
  'PATH',
  'HOME',
  'TMPDIR',
  'TZ',
  'LD_LIBRARY_PATH',
  'NODE_OPTIONS',
  'NODE_EXTRA_CA_CERTS',
  'WRIT_LOG_LEVEL',
];

export interface Program {
  /** Names its log, and its entry in `pids`. */
  name: string;
  command: string;
  args: string[];
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  user?: { uid: number; gid: number } | undefined;
  /** Becomes its descriptor 3. */
  descriptor?: number | 'ipc' | undefined;
  /** Asks it to stop in good order. */
  stopSignal?: NodeJS.Signals;
  /** Ends it at once. */
  killSignal?: NodeJS.Signals;
}

/** One run of a program. It has a process group of its own, so that Ctrl-C reaches only the supervisor, which stops children in order. */
export class Child {
  /** Resolves with how it ended: undefined for success. */
  readonly ended: Promise<string | undefined>;
  readonly #process: ChildProcess;
  readonly #logStart: number;

  constructor(
    private readonly program: Program,
    private readonly log: LogFile,
  ) {
    const { command, args, env, cwd, user, descriptor = 'ignore' } = program;
    this.#logStart = log.size;
    this.#process = log.withDescriptor((output) =>
      spawn(command, args, {
        env: { ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])), ...env },
        stdio: ['ignore', output, output, descriptor],
        detached: true,
        cwd,
        ...user,
      }),
    );
    tether(this.#process, program.killSignal ?? 'SIGKILL');
    this.ended = new Promise((resolve) => {
      this.#process.on('error', (error) => resolve(error.message));
      this.#process.on('exit', (code, signal) =>
        resolve(code === 0 ? undefined : (signal ?? `exit code ${code}`)),
      );
    });
  }

  get pid(): number | undefined {
    const { pid, exitCode, signalCode } = this.#process;
    return exitCode === null && signalCode === null ? pid : undefined;
  }

  failure(what: string): Error {
    const lines = this.log.tail(this.#logStart);
    return new Error(
      `${this.program.name} ${what}. ${lines ? `The end of ${this.log.path}:\n${lines}` : ''}`.trim(),
    );
  }

  async stop(): Promise<void> {
    const { stopSignal = 'SIGTERM', killSignal = 'SIGKILL' } = this.program;
    const timers = [
      setTimeout(() => this.#process.kill(killSignal), STOP_TIME),
      setTimeout(() => this.#process.kill('SIGKILL'), STOP_TIME + 5 * SECOND),
    ];
    if (this.pid !== undefined) this.#process.kill(stopSignal);
    await this.ended;
    timers.forEach(clearTimeout);
  }
}
