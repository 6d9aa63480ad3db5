import { randomInt } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { InvalidInput, orInvalid, type AuthorityChange, type Grant } from '#contracts';
import type { Keyring } from '#crypto';
import { parseChange, readChange } from '../read-change.js';
import { Block, BLOCK_RECORDS, type Kept } from './block.js';
import { skim, type Claim } from './skim.js';

/** Of the records whose grants are kept parsed. That is about 30,000 grants. */
const CACHE_BYTES = 24 * 2 ** 20;
/** How many blocks `forget` repacks before it lets other work run. */
const REPACKS = 50;
const SEED = randomInt(2 ** 30);

/** FNV-1a, cut to an integer that V8 does not box. */
function hashOf(id: string): number {
  let hash = SEED;
  for (let at = 0; at < id.length; at++) hash = Math.imul(hash ^ id.charCodeAt(at), 0x01000193);
  return hash >>> 2;
}

interface Found {
  place: number;
  block: Block;
  index: number;
  record: Kept;
  claim: Claim;
}

/**
 * The first versions of grants, which are nearly all of the log. Each is kept as its signed bytes, and is verified and
 * parsed when it is first asked for. An id has one record at most, and a second is turned away only once the first has
 * proved genuine, so a forgery hides nothing.
 */
export class GrantShelf {
  readonly #blocks = new Map([[0, new Block()]]);
  #newest = 0;
  /** By the hash of an id, because the ids would take more memory than all else. A place is a block's number and an index. */
  readonly #places = new Map<number, number | number[]>();
  readonly #parsed = new LRUCache<string, { grant: Grant; forgetAt: number }>({ maxSize: CACHE_BYTES });
  #forgottenUpTo = -Infinity;

  constructor(
    private readonly keyring: Keyring,
    private readonly onForgery: (why: InvalidInput) => void,
  ) {}

  /** @throws UnreadableChange and KeyringBehind, so that nothing is decided for a grant that may be genuine */
  get(id: string): Grant | undefined {
    const parsed = this.#parsed.get(id) ?? this.#open(id);
    return parsed && parsed.forgetAt > this.#forgottenUpTo ? parsed.grant : undefined;
  }

  /**
   * Returns false for a grant that it has.
   * @param verified what the record holds, if the caller has verified it
   * @throws as `get` does, for an earlier record with this id
   */
  add(record: Kept, claim: Claim, verified?: Grant): boolean {
    if (this.#places.has(hashOf(claim.id))) {
      if (this.get(claim.id)) return false;
      this.remove(claim.id);
    }
    this.#put(record, claim, verified !== undefined);
    if (verified) this.#remember(verified, record, claim);
    return true;
  }

  /** Returns whether it had a record with this id. */
  remove(id: string): boolean {
    const found = this.#find(id);
    if (found) this.#drop(found);
    return found !== undefined;
  }

  /** Frees the blocks that are at least half forgotten, and returns true if there are more. */
  forget(now: number): boolean {
    this.#forgottenUpTo = now;
    let repacked = 0;
    for (const [number, block] of this.#blocks) {
      if (block.halfGoneAt > now) continue;
      if (repacked++ === REPACKS) return true;
      for (const [index, record] of block.read().entries()) {
        const claim = record && skim(record.value);
        if (!claim) continue;
        this.#unlist(claim.id, number * BLOCK_RECORDS + index);
        if (claim.forgetAt > now) this.#put(record, claim, block.isVerified(index));
        else this.#parsed.delete(claim.id);
      }
      this.#blocks.delete(number);
    }
    return false;
  }

  #open(id: string): { grant: Grant; forgetAt: number } | undefined {
    const found = this.#find(id);
    if (!found || found.claim.forgetAt <= this.#forgottenUpTo) return undefined;
    const { block, index, record, claim } = found;
    const grant = orInvalid(() => {
      // What was genuine once stays so, as in a view that had parsed it.
      const { change } = block.isVerified(index)
        ? parseChange(record.value)
        : readChange(record, this.keyring);
      return grantIn(change, claim);
    });
    if (grant instanceof InvalidInput) {
      this.#drop(found);
      this.onForgery(grant);
      return undefined;
    }
    block.markVerified(index);
    return this.#remember(grant, record, claim);
  }

  #remember(grant: Grant, { value }: Kept, { forgetAt }: Claim): { grant: Grant; forgetAt: number } {
    const parsed = { grant, forgetAt };
    this.#parsed.set(grant.id, parsed, { size: value.length });
    return parsed;
  }

  #placesOf(hash: number): number[] {
    const places = this.#places.get(hash) ?? [];
    return typeof places === 'number' ? [places] : places;
  }

  #find(id: string): Found | undefined {
    for (const place of this.#placesOf(hashOf(id))) {
      const [block, index] = [this.#blocks.get(Math.floor(place / BLOCK_RECORDS)), place % BLOCK_RECORDS];
      const record = block?.read()[index];
      const claim = record && skim(record.value);
      if (block && record && claim?.id === id) return { place, block, index, record, claim };
    }
    return undefined;
  }

  #put(record: Kept, claim: Claim, isVerified: boolean): void {
    const block = this.#blocks.get(this.#newest);
    const index = block?.add(record, claim.forgetAt);
    if (index === undefined) {
      this.#blocks.set(++this.#newest, new Block());
      return this.#put(record, claim, isVerified);
    }
    if (isVerified) block?.markVerified(index);
    const [hash, place] = [hashOf(claim.id), this.#newest * BLOCK_RECORDS + index];
    this.#places.set(hash, this.#places.has(hash) ? [...this.#placesOf(hash), place] : place);
  }

  #drop({ place, block, index, claim }: Found): void {
    block.drop(index);
    this.#unlist(claim.id, place);
    this.#parsed.delete(claim.id);
  }

  #unlist(id: string, place: number): void {
    const hash = hashOf(id);
    const others = this.#placesOf(hash).filter((other) => other !== place);
    if (others.length > 0) this.#places.set(hash, others);
    else this.#places.delete(hash);
  }
}

/** @throws InvalidInput */
export function grantIn(change: AuthorityChange, { tenant, id }: Claim): Grant {
  if (change.kind === 'grant' && change.tenant === tenant && change.body.id === id) return change.body;
  throw new InvalidInput('it is not the grant that it begins as');
}
