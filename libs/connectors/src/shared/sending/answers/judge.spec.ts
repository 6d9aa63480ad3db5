import { describe, expect, it } from '@jest/globals';
import { aConnectorCall } from '../../../../../../test/support/connector-calls.js';
import { judgeLookup } from '../../../http/sending/judge-lookup.js';
import { judge } from './judge.js';
import { leavesDoubt } from './statuses.js';

const CONNECTOR = { kind: 'http', baseUrl: 'https://shop.example' };
const TOOL = {
  ...{ name: 'notes.add', connector: 'shop', category: 'write', scope: 'notes:add' },
  arguments: { type: 'object', properties: { status: { type: 'string' } } },
  request: { method: 'POST', path: '/notes' },
};

const connectorCall = (tool = {}, args = {}) => aConnectorCall(CONNECTOR, { ...TOOL, ...tool }, args);
const answer = (body, status = 200) => ({ status, headers: {}, body, result: { body } }) as never;

describe('a 2xx to a write', () => {
  it.each(
    [
      ...[
        { Success: 'false' },
        { is_ok: 0 },
        { error: { code: 7 } },
        { errcode: 40001 },
        { hasErrors: true },
      ],
      ...[{ status: 'FAILED' }, { statusCode: 500 }, [{ success: true }, { success: false }], false],
      ...[{ result: { ok: false } }, { data: { refund: { userErrors: [{ message: 'No' }] } } }],
      ...[{ status: false }, { result: false }, { status: true, data: { status: 'failed' } }],
      ...[
        '<!-- Sign in -->\n<html>',
        ' <!DOCTYPE html>',
        '{"id": "n-',
        'Error: no',
        '<s:Body><s:Fault>\n<code>1</code>',
        undefined,
      ],
    ].map((body) => [body]),
  )('is in doubt with %j', (body) => {
    expect(judge(answer(body), connectorCall())).toMatchObject({ kind: 'doubtful', isTaken: true });
  });

  it.each(
    [
      ...[null, true, 'OK', [], {}, { ok: true, errors: [], error: null }, { errcode: 0, errmsg: 'ok' }],
      ...[{ text: 'error', note: { ok: false } }, { status: 'open', result: 450 }, { error: false }],
      ...['<r><errors/></r>', '<r><errors>\n</errors></r>', '[done] Saved', { state: false }],
    ].map((body) => [body]),
  )('has succeeded with %j', (body) => {
    expect(judge(answer(body), connectorCall()).kind).toBe('succeeded');
  });

  it('may repeat the status that the call has set', () => {
    const rejected = answer({ status: 'rejected' });
    expect(judge(rejected, connectorCall({}, { status: 'rejected' })).kind).toBe('succeeded');
    expect(judge(rejected, connectorCall({}, { status: 'open' })).kind).toBe('doubtful');
  });

  it('may have the status that its tool is named for', () => {
    const rejecting = connectorCall({ name: 'claims.reject' });
    expect(judge(answer({ data: { status: 'REJECTED' } }), rejecting).kind).toBe('succeeded');
    expect(judge(answer({ status: 'failed' }), rejecting).kind).toBe('doubtful');
  });

  it('may be a bare word of success that is labelled as HTML', () => {
    const html = (body) =>
      ({ status: 200, headers: {}, body, result: { body, mediaType: 'text/html' } }) as never;
    expect(judge(html('ok\n'), connectorCall()).kind).toBe('succeeded');
    expect(judge(html('Please sign in'), connectorCall()).kind).toBe('doubtful');
  });

  it('succeeds after a condition that cannot be evaluated only by a later entry', () => {
    const unsure = { when: 'response.body.ok == false', then: 'failed' };
    const created = { when: 'response.status == 201', then: 'succeeded' };
    const kinds = [200, 201].map(
      (status) => judge(answer({}, status), connectorCall({ outcomes: [unsure, created] })).kind,
    );
    expect(kinds).toEqual(['doubtful', 'succeeded']);
    expect(judge(answer({}), connectorCall({ outcomes: [unsure], category: 'read' })).kind).toBe('succeeded');
  });
});

describe('a lookup', () => {
  const looking = (found, more = {}) =>
    connectorCall({ idempotency: { header: 'Key', lookup: { path: '/by-key/{key}', found } }, ...more });

  it.each([
    [null],
    [false],
    [0],
    [''],
    [[]],
    [{}],
    ['0'],
    ['false'],
    [[null]],
    [{ items: [], total: 0 }],
    [{ id: 'n-1', status: 'failed' }],
  ])('proves nothing by %j', (data) => {
    expect(judgeLookup(answer({ data }), looking('/data')).kind).toBe('doubtful');
  });

  it('proves nothing by an inherited member, an id beside `found`, or an entry of outcomes alone', () => {
    const always = { outcomes: [{ when: 'true', then: 'succeeded' }] };
    for (const each of [
      looking('/constructor'),
      looking('/data/0', { result: { externalId: '/id' } }),
      looking('/data', always),
    ])
      expect(judgeLookup(answer({ id: 'request-1', data: [] }), each).kind).toBe('doubtful');
  });

  it.each(['/data/0/id', '/data/0'])('gives the id of the record at %s', (found) => {
    const body = { id: 'request-1', data: [{ id: 'n-1' }] };
    expect(judgeLookup(answer(body), looking(found, { result: { externalId: '/id' } }))).toMatchObject({
      kind: 'succeeded',
      externalId: 'n-1',
    });
  });
});

it('a status proves that nothing happened only if it turns the request away', () => {
  const doubted = (tool) =>
    [400, 404, 408, 409, 422, 424, 425, 429, 444, 460, 499].filter((status) =>
      leavesDoubt(status, connectorCall(tool).tool.definition),
    );
  expect(doubted({})).toEqual([408, 424, 444, 460, 499]);
  expect(doubted({ idempotency: { header: 'Key' } })).toEqual([408, 409, 424, 425, 444, 460, 499]);
  expect(doubted({ category: 'read' })).toEqual([]);
});
