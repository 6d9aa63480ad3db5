import type { Keyring, Signer } from '#crypto';
import { VerifiedDossier, type Addition } from '#dossier';
import type { Action, Event, State } from '../state/state.js';
import { transition } from '../state/transition.js';
import { rowIn, stateOf, UNREAD, wholeDossier, type Row } from './intent.entity.js';

/** An intent whose row the current transaction has locked, will insert, or will change only if it is as it was. */
export class LockedIntent {
  readonly actions: Action[] = [];
  readonly #loaded: State;
  #state: State;
  #dossier: VerifiedDossier | undefined;
  /** What to write of the dossier. */
  #written: Pick<Row, 'dossier' | 'additions'>;

  /** @param isNew its row is yet to be inserted */
  constructor(
    readonly row: Row,
    private readonly keyring: Keyring,
    readonly isNew = false,
  ) {
    this.#state = this.#loaded = stateOf(row);
    this.#written = { dossier: isNew ? row.dossier : row.dossier && UNREAD, additions: row.additions };
  }

  get state(): State {
    return this.#state;
  }

  /** Verified when it is first read. */
  get dossier(): VerifiedDossier {
    if (this.#dossier) return this.#dossier;
    const { id, dossier, additions } = this.row;
    if (dossier === null || dossier === UNREAD) throw new Error(`The dossier of ${id} is not at hand.`);
    return (this.#dossier = VerifiedDossier.verify(wholeDossier({ dossier, additions }), this.keyring));
  }

  /** For a caller that has the stored dossier already, which then need not be read or verified. */
  hold(stored: VerifiedDossier): this {
    this.#dossier ??= stored;
    return this;
  }

  append(addition: Addition, signer: Signer): void {
    this.#dossier = this.dossier.append(addition, signer);
    const added = this.#dossier.entries.slice(-1).map(({ signed }) => signed);
    this.#written.additions = [...(this.#written.additions ?? []), ...added];
  }

  /** Takes the documents that only the other copy has. */
  merge(other: VerifiedDossier): void {
    const { length } = this.dossier.entries;
    this.#dossier = this.dossier.merge(other);
    const added = this.#dossier.entries.slice(length).map(({ signed }) => signed);
    this.#written.additions = [...(this.#written.additions ?? []), ...added];
  }

  replace(dossier: VerifiedDossier): void {
    this.#dossier = dossier;
    this.#written = { dossier: dossier.toJSON(), additions: null };
  }

  apply(event: Event): Action[] {
    const { state, actions } = transition(this.#state, event);
    this.#state = state;
    this.actions.push(...actions);
    return actions;
  }

  /** Undefined if the row is stored, and no event has changed the state. */
  rowToWrite(): Row | undefined {
    if (!this.isNew && this.#state === this.#loaded) return undefined;
    return rowIn(this.#state, { ...this.row, ...this.#written });
  }

  /** The row as it would be read back, once this is saved. */
  rowToHold(): Row {
    return rowIn(this.#state, { ...this.row, ...this.#written, dossier: UNREAD });
  }
}
