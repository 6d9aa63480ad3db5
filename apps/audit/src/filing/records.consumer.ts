import { setTimeout } from 'node:timers/promises';
import { Controller } from '@nestjs/common';
import type { BusRecord } from '#bus';
import { SECOND, Uuid } from '#contracts';
import { Database } from '#database';
import type { VerifiedDossier } from '#dossier';
import { Consumes, intentOfKey, Lifecycle, Parties } from '#service';
import { Stage } from '#stage';
import { Filer } from './filer.js';
import { HeadStart } from './head-start.js';

/** No call waits for audit, and a batch costs it little more than one record does. In milliseconds. */
const GATHER = { ended: 250, held: 100, asked: 100, approved: 500, cleared: 500 } as const;

const STEP = SECOND / 2;
/** The most steps that a batch waits, whatever the bus's clock says. */
const MOST_STEPS = 30;

// A denial may have been sealed without an approval that was on its way. Any other outcome follows all that cleared it.
const ATTEMPTED = `SELECT id FROM ledger.records WHERE id = ANY($1) AND NOT tenant || ' status denied' = ANY(terms)`;

/** Reads the dossiers as they pass between the stages. A result that travels beside one is not kept. */
@Controller()
export class RecordsConsumer {
  readonly #headStart = new HeadStart();

  constructor(
    private readonly stage: Stage,
    private readonly database: Database,
    private readonly filer: Filer,
    private readonly lifecycle: Lifecycle,
    parties: Parties,
  ) {
    for (const [topic, time] of Object.entries(GATHER))
      parties.gather.set(topic as keyof typeof GATHER, time);
  }

  @Consumes('ended')
  ended(records: BusRecord[]): Promise<void> {
    const endedAt = Math.max(...records.map(({ at }) => at));
    return this.#read(records, async (dossiers) => {
      await this.filer.seal(dossiers);
      const now = Date.now();
      for (const { decision } of dossiers)
        this.#headStart.noteEnded(decision.tenant, endedAt, Date.parse(decision.at), now);
    });
  }

  @Consumes('held', 'asked')
  waiting(records: BusRecord[]): Promise<void> {
    return this.#read(records, (dossiers) => this.filer.draft(dossiers));
  }

  /** These only show a call that is slow, since `ended` brings their documents again. */
  @Consumes('approved', 'cleared')
  async underWay(records: BusRecord[]): Promise<void> {
    let waiting = records;
    for (let step = 0; ; step++) {
      const [now, isLast] = [Date.now(), step === MOST_STEPS || this.lifecycle.stopping.aborted];
      const due = new Set(waiting.filter((record) => isLast || this.#headStart.isOver(record, now)));
      if (due.size > 0) await this.waiting(await this.#unsealed([...due]));
      waiting = waiting.filter((record) => !due.has(record));
      if (waiting.length === 0) return;
      await setTimeout(STEP);
    }
  }

  /**
   * The key is not signed, so whoever writes to the topic can name a sealed intent, and keep a call from showing while it
   * is under way. That hides no outcome, because nothing on `ended` is dropped, and no forgery, because `credentials`
   * reads the same record and refuses it.
   */
  async #unsealed(records: BusRecord[]): Promise<BusRecord[]> {
    const ids = records.map(intentOfKey).filter((id) => Uuid.safeParse(id).success);
    const sealed = new Set((await this.database.query<{ id: string }>(ATTEMPTED, [ids])).map(({ id }) => id));
    return records.filter((record) => !sealed.has(intentOfKey(record)));
  }

  #read(records: BusRecord[], file: (dossiers: VerifiedDossier[]) => Promise<void>): Promise<void> {
    return this.stage.dossiers(
      records,
      () => true,
      (messages) => file(messages.map(({ dossier }) => dossier)),
    );
  }
}
