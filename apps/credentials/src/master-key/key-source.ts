import { Problem } from '#contracts';
import type { NamedKey } from '#crypto';

/** The key may be on its way to this replica, so its absence says nothing about the value. */
export const missingKey = (name: string): Problem =>
  new Problem(
    'unavailable',
    `This replica does not have the master key ${name}. Try again, or tell an operator.`,
  );

/** Where master keys are kept. A key's name is stored with each value that it encrypts. */
export interface KeySource {
  /** The name of the master key that is in use, and the key to encrypt new values with. */
  current(): Promise<{ name: string; key: NamedKey }>;
  /** Whether this source has a key of that name. */
  holds(name: string): boolean;
  /** The key that decrypts a value which was encrypted with `kid` under that master key. */
  open(name: string, kid: string): Promise<NamedKey>;
  /** A key newer than `current` is not superseded, so a replica that lags does not undo a rotation. */
  isSuperseded(name: string, current: string): boolean;
}
