import { LIMITS, type Signed } from '#contracts';

/** Why Writ would refuse this request unread, if it would. */
export function excessOf({ payload }: Signed): string | undefined {
  const bytes = Buffer.byteLength(payload);
  if (bytes <= LIMITS.requestBytes) return undefined;
  return `has ${bytes} bytes, and may be no larger than ${LIMITS.requestBytes} (256 KiB)`;
}
