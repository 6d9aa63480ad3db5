import { Gauge } from 'prom-client';
import { InvalidInput, orInvalid, SECOND, type Service } from '#contracts';
import { Keyring, Signer, type SigningJwk } from '#crypto';
import type { ServiceEnvironment } from './environment.js';
import type { Lifecycle } from './lifecycle.js';
import type { Log } from './log.js';

type Use = 'sign' | 'cosign' | 'verify' | 'decrypt';

const reports: [Use, () => string[]][] = [];

new Gauge({
  name: 'writ_key',
  help: 'The keys that this replica holds, and what it does with each.',
  labelNames: ['use', 'kid'],
  collect() {
    this.reset();
    for (const [use, kids] of reports) for (const kid of kids()) this.set({ use, kid }, 1);
  },
});

/** Shows an operator that a step of a rotation has reached this replica. */
export function reportKeys(use: Use, kids: () => string[]): void {
  reports.push([use, kids]);
}

export interface Keys {
  keyring: Keyring;
  signer: Signer;
  /** Reads the keyring's and the key's files again. @throws while the service has no key that it may sign with */
  follow: () => void;
}

/** The service's keyring and signer, which follow their files. It never signs with a key that is not published. */
export function openKeys(
  name: Service,
  { WRIT_KEYRING_FILE, WRIT_SIGNING_KEY_FILE }: ServiceEnvironment,
  lifecycle: Lifecycle,
  log: Log,
): Keys {
  const keyring = new Keyring(WRIT_KEYRING_FILE);
  const publishedKey = (file: SigningJwk): SigningJwk => {
    // In a rotation, the keyring that retires this key may arrive before the service's new key file.
    const key = keyring.isRetired(file.kid) ? (file.next ?? file) : file;
    if (keyring.isRetired(key.kid))
      throw new InvalidInput(`WRIT_SIGNING_KEY_FILE: this key is retired. Give ${name} its new file`);
    if (keyring.jwks.keys.some(({ kid, x, service }) => kid === key.kid && x === key.x && service === name))
      return key;
    throw new InvalidInput(`WRIT_SIGNING_KEY_FILE: the keyring does not list this key for ${name}`);
  };
  let current = publishedKey(WRIT_SIGNING_KEY_FILE.read());
  const signer = new Signer(current, current.kid);
  const use = (key: SigningJwk): void => {
    if (key === current) return;
    if (key.kid !== current.kid) log.info('signs with a new key', { kid: key.kid });
    signer.use((current = key), key.kid);
  };

  lifecycle.every(SECOND, () => {
    const file = WRIT_SIGNING_KEY_FILE.read();
    keyring.refresh();
    use(publishedKey(file));
  });
  const follow = (): void => {
    const file = WRIT_SIGNING_KEY_FILE.readOrLast();
    keyring.follow();
    const key = orInvalid(() => publishedKey(file));
    if (!(key instanceof InvalidInput)) use(key);
    else if (keyring.isRetired(signer.kid)) throw new Error(key.message);
  };
  reportKeys('sign', () => [signer.kid]);
  reportKeys('cosign', () => (current.next ? [current.next.kid] : []));
  reportKeys('verify', () => keyring.jwks.keys.flatMap(({ kid, use }) => (use === 'sig' ? [kid] : [])));
  return { keyring, signer, follow };
}
