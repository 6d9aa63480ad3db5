import { z } from 'zod';
import { CONNECTOR_KINDS } from '#connectors/schemas';
import { plainUrl } from '../base/primitives.js';

const SCHEMES = [...new Set(Object.values(CONNECTOR_KINDS).flatMap(({ schemes }) => Object.keys(schemes)))];

/** Where a call or a credential may go: scheme, host, port and a path prefix. */
export const Destination = plainUrl(
  new RegExp(`^(${SCHEMES.join('|')})$`),
  `must be a URL with one of the schemes ${SCHEMES.join(', ')}`,
);

export const Networks = z.array(
  z.union([z.cidrv4(), z.cidrv6()], 'must be an address range like 10.20.0.0/16'),
);

export const Certificates = z
  .string()
  .max(64_000)
  .regex(
    /^\s*(-----BEGIN CERTIFICATE-----[\w\s+/=]+?-----END CERTIFICATE-----\s*)+$/,
    'must be certificates in PEM, and no key',
  );
