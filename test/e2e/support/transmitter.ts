import { randomUUID } from 'node:crypto';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';

/** Registers a transmitter, and returns how to send its CAEP events about a user. */
export async function transmitterOf(world, admin) {
  const { publicKey, privateKey } = await generateKeyPair('ES256');
  const issuer = 'https://idp.example';
  const keys = [await exportJWK(publicKey)];
  const { endpoint } = await admin.directory.putTransmitter('idp', { issuer, audience: 'writ', keys });
  return async (sub, type, event) => {
    const body = await new SignJWT({
      ...{ iss: issuer, aud: 'writ', jti: randomUUID() },
      sub_id: { format: 'iss_sub', iss: issuer, sub },
      events: { [`https://schemas.openid.net/secevent/caep/event-type/${type}`]: event },
    })
      .setIssuedAt()
      .setProtectedHeader({ alg: 'ES256', typ: 'secevent+jwt' })
      .sign(privateKey);
    const headers = { 'content-type': 'application/secevent+jwt' };
    expect(await world.http('POST', endpoint, { body, headers })).toMatchObject({ status: 202 });
  };
}
