/** The TLS alerts with which a server ends a handshake over the client's certificate. */
const CLIENT_REFUSED = /^ERR_SSL_\w+_ALERT_(\w*CERTIFICATE\w*|UNKNOWN_CA)$/;

const CAUSES: [code: RegExp, words: string][] = [
  [/^ECONNREFUSED$/, 'it refused the connection'],
  [/^(UND_ERR_SOCKET|ECONNRESET|ECONNABORTED|EPIPE)$/, 'it closed the connection'],
  [/TIMEOUT$|^ETIMEDOUT$/, 'it took too long'],
  [/^(ENOTFOUND|EAI_)/, 'its name cannot be resolved'],
  [/^E(HOST|NET)(UNREACH|DOWN)$/, 'there is no route to it'],
  [/_ALERT_CERTIFICATE_REQUIRED$/, 'it requires a client certificate'],
  [CLIENT_REFUSED, 'it does not accept the client certificate'],
  [/^ERR_TLS_CERT_ALTNAME_INVALID$/, 'its TLS certificate is for another host name'],
  [/^CERT_(HAS_EXPIRED|NOT_YET_VALID)$/, 'its TLS certificate has expired, or is not valid yet'],
  [
    /SELF_SIGNED|^UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)/,
    'its TLS certificate is from an authority that is not trusted',
  ],
  [/^ERR_OSSL_/, 'the client certificate or its key cannot be used'],
  [/CERT|^UNABLE_TO_/, 'its TLS certificate is not valid'],
  [/^(ERR_SSL_|ERR_TLS_|EPROTO$)/, 'TLS could not be agreed with it'],
  [/^(HPE_|HTTPParserError$|UND_ERR_HEADERS_OVERFLOW$)/, 'its answer could not be read'],
];

/** Why a connection failed, in plain words. Never the error's message, which can quote what the downstream sent. */
export function causeOf({ code, name }: Error & { code?: unknown }): string {
  const key = typeof code === 'string' ? code : name;
  return CAUSES.find(([pattern]) => pattern.test(key))?.[1] ?? 'the connection failed';
}

/** Whether the server rejected the client certificate. In TLS 1.3 the request is written by then, but not read. */
export const isHandshakeRefused = ({ code }: Error & { code?: unknown }): boolean =>
  typeof code === 'string' && CLIENT_REFUSED.test(code);

/** An error that `causeOf` can put into words. */
export const failure = (code: string): Error => Object.assign(new Error(code), { code });

export const timedOut = (): Error => failure('ETIMEDOUT');
