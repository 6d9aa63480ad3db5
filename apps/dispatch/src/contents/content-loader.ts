import { Injectable } from '@nestjs/common';
import type { Contents } from '#connectors/senders';
import { LIMITS } from '#contracts';
import { Database, readContent } from '#database';
import type { VerifiedDossier } from '#dossier';

/** The attachment bytes that a replica holds at once. No lane can take it all, however slow its downstream. */
const ROOM = 6 * LIMITS.attachmentBytes;
const ROOM_PER_LANE = 2 * LIMITS.attachmentBytes;

export const sizeOfAttachments = ({ effect }: VerifiedDossier): number =>
  (effect.attachments ?? []).reduce((sum, { size }) => sum + size, 0);

/** Brings attachments from the content store into a bounded amount of memory. */
@Injectable()
export class ContentLoader {
  readonly #held = new Set<{ lane: string; bytes: number }>();

  constructor(private readonly database: Database) {}

  /** Sets memory aside and returns how to give it back, or nothing if there is no room now. */
  reserve(lane: string, bytes: number): (() => void) | undefined {
    // An effect that claims more than a call may have is not loaded, and must not wait for ever to be denied.
    const share = { lane, bytes: Math.min(bytes, LIMITS.attachmentBytes) };
    const all = [...this.#held, share];
    const total = (shares: typeof all): number => shares.reduce((sum, each) => sum + each.bytes, 0);
    if (total(all) > ROOM || total(all.filter((each) => each.lane === lane)) > ROOM_PER_LANE)
      return undefined;
    this.#held.add(share);
    return () => void this.#held.delete(share);
  }

  /** Loads the effect's attachments. One that is missing, or has another digest or size, is left out. */
  async load(dossier: VerifiedDossier): Promise<Contents> {
    const contents = new Map<string, Buffer>();
    if (sizeOfAttachments(dossier) > LIMITS.attachmentBytes) return contents;
    for (const { digest, size } of dossier.effect.attachments ?? []) {
      const bytes =
        contents.get(digest) ?? (await readContent(this.database, dossier.decision.tenant, digest));
      if (bytes?.length === size) contents.set(digest, bytes);
    }
    return contents;
  }
}
