import { z } from 'zod';
import { commaList, isExposed, KafkaEnvironment, liveFile, ProcessEnvironment } from '#config';
import { InvalidInput, SERVICES, validate, type Service } from '#contracts';
import { MasterFile } from '#crypto';

const Origins = commaList(
  z
    .url({ protocol: /^https?$/, error: 'must be an http or https URL', abort: true })
    .refine(
      (url) => new URL(url).href === `${new URL(url).origin}/`,
      'must be only a scheme, a host and a port',
    ),
);

const variableOf = (service: Service) =>
  `WRIT_${service.toUpperCase()}_URLS` as `WRIT_${Uppercase<Service>}_URLS`;

export const GatewayEnvironment = ProcessEnvironment.extend(
  Object.fromEntries(SERVICES.map((service) => [variableOf(service), Origins])) as Record<
    ReturnType<typeof variableOf>,
    typeof Origins
  >,
).extend({
  WRIT_SERVICES_TLS: z.stringbool().default(true),
  /** Seals MCP tokens. Every replica needs the same one. */
  WRIT_GATEWAY_KEY_FILE: liveFile(MasterFile),
  WRIT_TOPIC_PREFIX: KafkaEnvironment.shape.WRIT_TOPIC_PREFIX,
  /** The web pages, besides Writ's own, whose requests may reach the MCP server. */
  WRIT_MCP_ORIGINS: Origins.optional(),
  WRIT_CONSOLE_CLIENT_ID: z.string().min(1).default('writ-console'),
  WRIT_CONSOLE_SCOPE: z.string().min(1).default('openid'),
  WRIT_CONSOLE_STEP_UP_ACR: z.string().min(1).default('mfa'),
  /** Where the issuer's token endpoint is, if not at the issuer's own origin. */
  WRIT_CONSOLE_TOKEN_ORIGINS: Origins.optional(),
});
export type Config = z.infer<typeof GatewayEnvironment>;

/** @throws InvalidInput */
export const readConfig = (environment: NodeJS.ProcessEnv): Config =>
  validate(GatewayEnvironment, environment);

export const replicasOf = (config: Config, service: Service): string[] => config[variableOf(service)];

/** People's tokens, and the secrets that they store, pass from the gateway to the services. @throws InvalidInput */
export function refuseExposedServices(config: Config): void {
  const exposed = SERVICES.filter((service) => replicasOf(config, service).some(isExposed));
  if (config.WRIT_SERVICES_TLS && exposed.length > 0) {
    throw new InvalidInput(
      `${exposed.map(variableOf).join(', ')}: must be https, unless it is on loopback. Give each service WRIT_TLS_CERT_FILE and WRIT_TLS_KEY_FILE or, to go without TLS, set WRIT_SERVICES_TLS=false`,
    );
  }
}
