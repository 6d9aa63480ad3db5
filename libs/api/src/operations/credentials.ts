import * as c from '#contracts';
import { act, create, list, read, write, type Operations, type Operation, type Who } from '../operation.js';

const WRITERS: Who = ['policy-admin'];
const REVIEWERS: Who = ['admin', 'policy-admin', 'auditor'];
const CALLBACK: Operation = {
  who: 'anyone',
  summary: 'The page that a browser comes back to',
  answers: { 200: { 'text/plain': null } },
};

export const CREDENTIALS: Operations = {
  'GET /v1/secrets': list(WRITERS, 'List secrets, without their values', c.SecretItem),
  'PUT /v1/secrets/{name}': write(WRITERS, 'Set a secret', c.SecretRequest, c.SecretItem),
  'GET /v1/secrets/{name}/oauth': read(
    WRITERS,
    "Read the terms of an OAuth client's secret",
    c.ClientSecretItem,
  ),
  'PUT /v1/secrets/{name}/oauth': write(
    WRITERS,
    "Set an OAuth client's secret",
    c.ClientSecretRequest,
    c.ClientSecretItem,
  ),
  'GET /v1/credentials/shared': list(
    REVIEWERS,
    'List connectors that share a credential',
    c.SharedCredential,
  ),
  'POST /v1/credentials/revocations': create(
    ['admin', 'policy-admin'],
    'Erase credentials',
    c.CredentialRevocationRequest,
    c.CredentialRevocation,
  ),
  'GET /v1/credentials/revocations': list(
    REVIEWERS,
    'List revocations of credentials',
    c.CredentialRevocation,
  ),
  'GET /v1/credentials/revocations/{id}': read(REVIEWERS, 'Read one', c.CredentialRevocation),
  'GET /v1/credentials/tokens': read(
    'anyone',
    'Ask whether Writ issued a token',
    c.TokenStanding,
    c.TokenQuery,
  ),

  'POST /v1/connections': create('person', 'Begin to connect an account', c.ConnectRequest, c.ConnectLink),
  'GET /v1/connections/callback': CALLBACK,
  'GET /v1/connections/callback/{issuer}': CALLBACK,
  'POST /v1/connections/finish': create('person', 'Finish connecting', c.FinishRequest, c.ConnectionItem),
  'GET /v1/connections': list('person', 'List connected accounts', c.ConnectionItem, c.ConnectionQuery),
  'GET /v1/connections/{id}': read('person', 'Read a connected account', c.ConnectionItem),
  'DELETE /v1/connections/{id}': act('person', 'Disconnect an account', c.Revocation, c.DisconnectQuery),
};
