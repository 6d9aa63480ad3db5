import { z } from 'zod';

const FRAMING_HEADERS =
  /^(host|connection|keep-alive|upgrade|expect|te|transfer-encoding|accept-encoding|content-.*)$/i;

export const HeaderName = z
  .string()
  .regex(/^[\w-]{1,100}$/, 'must be an HTTP header name')
  .refine((name) => !FRAMING_HEADERS.test(name), 'is a header that Writ sets itself');

/** Some servers read `X_Name` as `X-Name`. */
export const headerKey = (name: string): string => name.toLowerCase().replaceAll('_', '-');

/** These say who calls, or make a server or a proxy take the request for another. */
const RESERVED_HEADERS = [
  /^(accept|user-agent|trailer|authorization|cookie|dpop|via|forwarded|(proxy|writ)-.*)$/,
  /^x-(forwarded-.*|original-.*|rewrite-url|real-ip|http-method|(http-)?method-override)$/,
];

/** A header that may carry what an agent wrote. */
export const ArgumentHeader = HeaderName.refine((name) => {
  const key = headerKey(name);
  return key === name.toLowerCase() || !FRAMING_HEADERS.test(key);
}, 'is a header that Writ sets itself').refine(
  (name) => !RESERVED_HEADERS.some((reserved) => reserved.test(headerKey(name))),
  'is a header that no argument may set',
);

/** A response header that a result may carry. */
export const ResultHeader = z
  .string()
  .toLowerCase()
  .regex(/^[\w-]{1,100}$/, 'must be an HTTP header name')
  .refine(
    (name) => !/^(set-cookie2?|authorization)$/.test(name),
    'can hold a credential, so it is never passed on',
  );
