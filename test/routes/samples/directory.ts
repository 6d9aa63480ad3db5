import { on } from '../../e2e/support/bundle.js';
import { about, mark, named, posted, sampled } from './sample.js';

const scimUser = (userName) => ({
  schemas: ['urn:ietf:params:scim:schemas:core:2.0:User'],
  ...{ userName, externalId: userName, active: true, displayName: 'Ann', name: { givenName: 'Ann' } },
  emails: [{ value: 'ann@shop.example', type: 'work', primary: true }],
});

const aboutScimUser = (body = () => undefined) =>
  about(
    (t) => t.scimUser(),
    ({ id, userName }) => ({ ids: ['Users', id], body: body(userName) }),
  );

export const DIRECTORY = {
  'GET /scim/v2/ResourceTypes/{id}': sampled(() => ({ ids: ['User'] }), { elsewhere: 200 }),
  'GET /scim/v2/Schemas/{id}': sampled(() => ({ ids: scimUser().schemas }), { elsewhere: 200 }),
  'GET /scim/v2/{type}': sampled(
    async (t) => ({ ids: ['Users'], query: { filter: `userName eq "${(await t.scimUser()).userName}"` } }),
    { elsewhere: 200 },
  ),
  'POST /scim/v2/{type}': sampled((t) => ({ ids: ['Users'], body: scimUser(t.name()) }), {
    elsewhere: 201,
  }),
  'GET /scim/v2/{type}/{id}': aboutScimUser(),
  'PUT /scim/v2/{type}/{id}': aboutScimUser(scimUser),
  'PATCH /scim/v2/{type}/{id}': aboutScimUser(() => ({
    schemas: ['urn:ietf:params:scim:api:messages:2.0:PatchOp'],
    Operations: [
      { op: 'add', path: 'emails[type eq "work"].value', value: 'ann@shop.example' },
      { op: 'replace', value: { active: false } },
    ],
  })),
  'DELETE /scim/v2/{type}/{id}': aboutScimUser(),
  'POST /v1/teams/tokens': posted(() => ({ name: 'okta', expiresIn: '1d' })),
  'DELETE /v1/teams/tokens/{id}': about((t) => t.make('POST /v1/teams/tokens', { body: { name: t.mark } })),
  'PUT /v1/teams/provisioning': posted(() => ({ subject: 'userName' })),
  'GET /v1/teams/{id}': about((t) => t.team()),
  'PUT /v1/teams/{id}': about(
    (t) => t.team(),
    () => ({ body: { permissions: on('order:*'), roles: ['lead'] } }),
  ),

  'POST /v1/signals/{tenant}': sampled(async (t) => {
    const claims = t.signal(await t.owner());
    return {
      ids: [t.world.tenant],
      headers: { 'content-type': 'application/secevent+jwt' },
      claims,
      raw: await t.signSignal(claims),
    };
  }),
  'GET /v1/signals/transmitters/{id}': about(mark),
  'PUT /v1/signals/transmitters/{id}': named(
    (t) => t.name(),
    (t) => ({ ...t.transmitter, issuer: t.name() }),
  ),
  'DELETE /v1/signals/transmitters/{id}': about((t) =>
    t.make('PUT /v1/signals/transmitters/{id}', {
      ids: [t.name()],
      body: { ...t.transmitter, issuer: t.name() },
    }),
  ),
};
