import { Loop } from '#async';
import type { Log } from './log.js';

type Task = () => Promise<unknown>;
type Recovery = (since: number) => Promise<unknown>;

/** What a service does besides answering. Providers register here as they are constructed. */
export class Lifecycle {
  readonly #preparations: Task[] = [];
  readonly #checks: Task[] = [];
  readonly #recoveries: Recovery[] = [];
  readonly #resumptions: Task[] = [];
  readonly #drains: Task[] = [];
  readonly #loops: Loop[] = [];
  readonly #stopping = new AbortController();

  constructor(private readonly log: Log) {}

  /** Aborts when shutdown begins. */
  get stopping(): AbortSignal {
    return this.#stopping.signal;
  }

  /** Runs before the service takes any work. */
  beforeStart(task: Task): void {
    this.#preparations.push(task);
  }

  /** Brings a restored database up to what the bus has held since that time. It must be idempotent. */
  recoverWith(recovery: Recovery): void {
    this.#recoveries.push(recovery);
  }

  /** The last step of a recovery, once all else has succeeded. */
  afterRecovery(task: Task): void {
    this.#resumptions.push(task);
  }

  /** The service is ready only while this succeeds. */
  readyWhen(check: Task): void {
    this.#checks.push(check);
  }

  /** Runs at shutdown, once no new work is taken. */
  drainWith(task: Task): void {
    this.#drains.push(task);
  }

  /** Runs the step at intervals, when woken, and at once again if it returns true. */
  every(interval: number, step: () => unknown): Loop {
    const loop = new Loop(interval, () => Promise.resolve().then(step), this.log.retrying);
    this.#loops.push(loop);
    return loop;
  }

  async start(): Promise<void> {
    for (const prepare of this.#preparations) await prepare();
    for (const loop of this.#loops) loop.start();
  }

  /** In place of `start`. No background work runs. */
  async recover(since: number, redeliver: Recovery): Promise<void> {
    for (const prepare of this.#preparations) await prepare();
    for (const recovery of [...this.#recoveries, redeliver]) await recovery(since);
    for (const resume of this.#resumptions) await resume();
  }

  async checkReady(): Promise<void> {
    this.stopping.throwIfAborted();
    await Promise.all(this.#checks.map((check) => check()));
  }

  /** @param closeInputs stops taking requests and records, and waits for those under way */
  async stop(closeInputs: Task): Promise<void> {
    this.#stopping.abort();
    await Promise.all([closeInputs(), ...this.#loops.map((loop) => loop.stop())]);
    await Promise.all(this.#drains.map((drain) => drain()));
  }
}
