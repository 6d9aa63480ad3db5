import { z } from 'zod';
import { validate } from '#contracts';
import { discoverJwksUrl } from '#crypto';
import { about, when, type Diagnosis } from './diagnosis.js';

const IssuerEnvironment = z.object({ WRIT_OIDC_ISSUER: z.url(), WRIT_OIDC_JWKS_URL: z.url().optional() });

export async function diagnoseIssuer(variables: NodeJS.ProcessEnv): Promise<Diagnosis[]> {
  const { WRIT_OIDC_ISSUER: issuer, WRIT_OIDC_JWKS_URL: jwksUrl } = validate(IssuerEnvironment, variables);
  const plain = [issuer, jwksUrl ?? (await discoverJwksUrl(issuer))].filter((url) => !/^https:/i.test(url));
  return [
    ...about(plain, 'unsafe', 'without https, whoever is on the way can sign anyone in.'),
    ...when(
      variables.WRIT_OIDC_ROLE_PREFIX === 'none',
      'note',
      "Roles have no prefix, so another application's admin in the same claim is Writ's too.",
    ),
  ];
}
