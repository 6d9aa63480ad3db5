import type { Message, Publisher } from '#bus';
import { InvalidInput, orInvalid, type Service } from '#contracts';
import { readSignature } from '#crypto';
import type { Keys } from './keys.js';

const DOCUMENT_SIGNATURES = /(?<="signature":")[\w-]+\.\.[\w-]{86}/g;

/**
 * Readers refuse what reaches the bus after its key was retired. So a message that waited in the outbox is signed
 * again, and a dossier that waited in the database gets this service's signature around its older documents.
 */
export function renewingPublisher(
  bus: Publisher,
  name: Service,
  { keyring, signer, follow }: Keys,
): Publisher {
  const isSuperseded = (jws: string): boolean => {
    const signature = orInvalid(() => readSignature(jws));
    return !(signature instanceof InvalidInput) && keyring.superseded.has(signature.kid);
  };
  const renewed = (message: Message): Message | undefined => {
    const { value, signature } = message;
    if (!value || keyring.superseded.size === 0) return undefined;
    const isDue =
      signature === undefined
        ? String(value).match(DOCUMENT_SIGNATURES)?.some(isSuperseded)
        : isSuperseded(signature) && orInvalid(() => keyring.signerOf(value, signature)) === name;
    return isDue ? { ...message, signature: signer.signBytes(value) } : undefined;
  };

  return {
    async publish(messages) {
      follow();
      let { jwks } = keyring;
      const places = await bus.publish(messages.map((message) => renewed(message) ?? message));
      // A key may have been retired while they were on their way. Readers drop a duplicate.
      follow();
      while (keyring.jwks !== jwks) {
        ({ jwks } = keyring);
        const again = messages.flatMap((message) => renewed(message) ?? []);
        if (again.length > 0) await bus.publish(again);
        follow();
      }
      return places;
    },
  };
}
