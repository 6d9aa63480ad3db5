import { setTimeout } from 'node:timers/promises';
import { Loop } from '#async';
import { messageOf, MINUTE, SECOND } from '#contracts';
import type { DataDirectory } from '../data-directory.js';
import { Child, type Program } from './child.js';
import { LogFile } from './log-file.js';

const START_TIME = 3 * MINUTE;
const PROBE_INTERVAL = 150;
const FIRST_DELAY = 100;
const LONGEST_DELAY = 5 * SECOND;
/** If a child ran this long, the delay before its restart goes back to the first. */
const STEADY = 10 * SECOND;

/** The order of stopping: each layer still has the ones that it needs while it drains. */
const LAYERS = ['gateway', 'services', 'stores'] as const;
type Layer = (typeof LAYERS)[number];

interface Supervised {
  name: string;
  layer: Layer;
  child: Child;
}

/** Starts programs, restarts those that die, and stops them all. */
export class Supervisor {
  /** Called whenever `pids` has changed. */
  onChange: () => void = () => undefined;
  readonly #running = new Set<Supervised>();
  readonly #logs = new Map<string, LogFile>();
  readonly #stopping = new AbortController();
  readonly #rotation = new Loop(
    10 * SECOND,
    () => Promise.all([...this.#logs.values()].map((log) => log.rotate())),
    (error) => console.error(`A log could not be rotated: ${messageOf(error)}`),
  ).start();

  constructor(private readonly directory: DataDirectory) {}

  get pids(): Record<string, number[]> {
    const pids: Record<string, number[]> = {};
    for (const { name, child } of this.#running) (pids[name] ??= []).push(...(child.pid ? [child.pid] : []));
    return pids;
  }

  /** Runs a program to its end. */
  async run(program: Program): Promise<void> {
    const entry: Supervised = { name: program.name, layer: 'stores', child: this.#spawn(program) };
    this.#running.add(entry);
    const fault = await entry.child.ended;
    this.#running.delete(entry);
    if (fault) throw entry.child.failure(`failed (${fault})`);
  }

  /** Resolves once the probe has passed. From then on the program is restarted whenever it dies. */
  async start(layer: Layer, program: Program, probe: () => Promise<unknown>): Promise<void> {
    const child = this.#spawn(program);
    const entry = { name: program.name, layer, child };
    this.#running.add(entry);
    const deadline = performance.now() + START_TIME;
    for (;;) {
      try {
        await probe();
        break;
      } catch (error) {
        this.#stopping.signal.throwIfAborted();
        if (!child.pid) throw child.failure(`did not start (${(await child.ended) ?? 'it exited'})`);
        if (performance.now() > deadline) throw child.failure(`did not get ready (${messageOf(error)})`);
        await setTimeout(PROBE_INTERVAL);
      }
    }
    void this.#keepRunning(entry, program);
  }

  /** Nothing starts after this is called. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#rotation.stop();
    for (const layer of LAYERS) {
      await Promise.all(
        [...this.#running].flatMap((entry) => (entry.layer === layer ? [entry.child.stop()] : [])),
      );
    }
  }

  #logOf(name: string): LogFile {
    const log = this.#logs.get(name) ?? new LogFile(this.directory.path('logs', `${name}.log`));
    this.#logs.set(name, log);
    return log;
  }

  #spawn(program: Program): Child {
    this.#stopping.signal.throwIfAborted();
    return new Child(program, this.#logOf(program.name));
  }

  async #keepRunning(entry: Supervised, program: Program): Promise<void> {
    const { signal } = this.#stopping;
    for (let delay = FIRST_DELAY; ; delay = Math.min(2 * delay, LONGEST_DELAY)) {
      const since = performance.now();
      const fault = await entry.child.ended;
      if (signal.aborted) return;
      if (performance.now() - since > STEADY) delay = FIRST_DELAY;
      console.error(
        `${entry.name} ended (${fault ?? 'exit code 0'}); restarting it. See ${this.#logOf(entry.name).path}`,
      );
      this.onChange();
      try {
        await setTimeout(delay, undefined, { ref: false });
        entry.child = this.#spawn(program);
        this.onChange();
      } catch (error) {
        if (error === signal.reason) return;
        console.error(`${entry.name} could not be restarted: ${messageOf(error)}`);
      }
    }
  }
}
