import { z } from 'zod';
import * as c from '#contracts';
import {
  act,
  create,
  json,
  list,
  read,
  write,
  type Operations,
  type Operation,
  type Who,
} from '../operation.js';

const ADMIN: Who = ['admin'];
const SCIM = { 'application/scim+json': c.JsonObject };

const Selection = z.object({ attributes: z.string(), excludedAttributes: z.string() }).partial();
const Search = Selection.extend({ filter: z.string(), startIndex: z.int(), count: z.int() }).partial();

/** RFC 7644 gives these their shapes, errors included. */
const scim = (summary: string, more: Partial<Operation> = {}): Operation => ({
  who: 'scim',
  summary,
  answers: { 200: SCIM },
  ...more,
});

export const DIRECTORY: Operations = {
  'GET /v1/teams': list(ADMIN, 'List teams', c.Team),
  'GET /v1/teams/{id}': read(ADMIN, 'Read a team', c.TeamDetail),
  'PUT /v1/teams/{id}': write(ADMIN, 'Say what a team confers', c.TeamRequest, c.reviewed(c.TeamDetail)),
  'GET /v1/teams/provisioning': read(ADMIN, 'Read the provisioning settings', c.Provisioning),
  'PUT /v1/teams/provisioning': write(ADMIN, 'Set the provisioning settings', c.Provisioning, c.Provisioning),
  'POST /v1/teams/tokens': create(ADMIN, 'Make a SCIM token', c.ScimTokenRequest, c.NewScimToken),
  'GET /v1/teams/tokens': list(ADMIN, 'List SCIM tokens', c.ScimToken),
  'DELETE /v1/teams/tokens/{id}': act(ADMIN, 'Revoke a SCIM token', c.ScimToken),

  'GET /v1/signals/transmitters': list(ADMIN, 'List transmitters of risk signals', c.Transmitter),
  'GET /v1/signals/transmitters/{id}': read(ADMIN, 'Read a transmitter', c.Transmitter),
  'PUT /v1/signals/transmitters/{id}': write(ADMIN, 'Set a transmitter', c.TransmitterRequest, c.Transmitter),
  'DELETE /v1/signals/transmitters/{id}': act(ADMIN, 'Remove a transmitter', c.Transmitter),
  'POST /v1/signals/{tenant}': {
    who: 'anyone',
    summary: "Push a security event under a transmitter's signature (RFC 8935)",
    body: { 'application/secevent+jwt': null },
    answers: { 202: {}, 400: json(z.object({ err: z.string(), description: z.string() })) },
  },

  'GET /scim/v2/ServiceProviderConfig': scim('Read what is supported'),
  'GET /scim/v2/ResourceTypes': scim('List resource types'),
  'GET /scim/v2/ResourceTypes/{id}': scim('Read a resource type'),
  'GET /scim/v2/Schemas': scim('List schemas'),
  'GET /scim/v2/Schemas/{id}': scim('Read a schema'),
  'GET /scim/v2/{type}': scim('Search Users or Groups', { query: Search }),
  'POST /scim/v2/{type}': scim('Create one', { query: Selection, body: SCIM, answers: { 201: SCIM } }),
  'GET /scim/v2/{type}/{id}': scim('Read one', { query: Selection }),
  'PUT /scim/v2/{type}/{id}': scim('Replace one', { query: Selection, body: SCIM }),
  'PATCH /scim/v2/{type}/{id}': scim('Change one', {
    query: Selection,
    body: SCIM,
    answers: { 200: SCIM, 204: {} },
  }),
  'DELETE /scim/v2/{type}/{id}': scim('Delete one', { answers: { 204: {} } }),
};
