import { externalIdOf, toMilliseconds, type JsonObject, type QueryCall } from '#contracts';
import { exactArguments } from '#domain';
import { isLate, refuseDestination } from '../../shared/sending/call.js';
import { timedOut } from '../../shared/sending/causes.js';
import { resultOf } from '../../shared/sending/results.js';
import type { Sender, ConnectorCall, CallResult } from '../../shared/sending/sender.js';
import { databaseOf, sqlFaults } from '../checks.js';
import { boundValuesOf, parametersOf } from '../parameters.js';
import { judgeError, refuse, type Phase } from './call-results.js';
import { CappedStatement } from './capped-statement.js';
import { bypassingViews, changedRows, mostChanged, sessionFault, viewFault } from './safeguards.js';
import { Session } from './session.js';
import { TooMuch, Wire } from './wire.js';

/** Whatever the role's defaults are, values are written exactly and SQL is read as the bundle's check read it. */
const FORMATS = {
  datestyle: 'ISO',
  intervalstyle: 'iso_8601',
  timezone: 'UTC',
  bytea_output: 'hex',
  extra_float_digits: '3',
  standard_conforming_strings: 'on',
};

const SET_LOCAL = `select pg_catalog.set_config(key, value, true) from pg_catalog.json_each_text($1)`;

async function begin(
  session: Session,
  query: QueryCall,
  { effect }: ConnectorCall,
  left: number,
): Promise<void> {
  const bound = Object.entries(boundValuesOf(effect)).map(
    ([name, value]) => [`writ.${name}`, value] as const,
  );
  // The server gives up a little before Writ does, so that nothing runs on, or holds locks, behind a closed connection.
  const timeout = Math.min(left * 0.9, query.timeout ? toMilliseconds(query.timeout) : Infinity);
  const settings = {
    ...FORMATS,
    ...Object.fromEntries(bound),
    statement_timeout: Math.max(Math.ceil(timeout), 1),
    idle_in_transaction_session_timeout: Math.max(Math.ceil(left), 1),
  };
  await session.query(query.writes ? 'begin read write' : 'begin read only');
  await session.query(SET_LOCAL, [JSON.stringify(settings)]);
}

function succeed(body: JsonObject, truncated: boolean, call: ConnectorCall): CallResult {
  const result = resultOf(body, call);
  return {
    kind: 'succeeded',
    result: { ...result, truncated: truncated || result.truncated },
    externalId: externalIdOf(result.body, call.tool.definition.result.externalId),
  };
}

/** Each call has a connection of its own, so nothing that one leaves in its session can reach another. */
export class PostgresSender implements Sender {
  async send(call: ConnectorCall): Promise<CallResult> {
    const { connector, definition } = call.tool;
    const { query } = definition;
    const database = databaseOf(connector);
    const login = call.credential?.reveal().login;
    if (!query || database === undefined || !login) throw new RangeError('The tool has no query to run.');
    const [fault] = sqlFaults(query);
    if (fault) return refuseDestination(`The tool's SQL was not run: it ${fault}.`);
    if (isLate(call)) return { kind: 'stale' };

    const wire = new Wire(call);
    const session = new Session(wire, database, login);
    const timeout = toMilliseconds(connector.timeout);
    const endsAt = performance.now() + timeout;
    const timer = setTimeout(() => wire.destroy(timedOut()), timeout);
    let phase: Phase = 'connecting';
    try {
      await session.connect();
      if (isLate(call)) return { kind: 'stale' };
      phase = 'running';
      await begin(session, query, call, endsAt - performance.now());
      const unfit = await sessionFault(session, query.writes);
      if (unfit) return refuseDestination(`${unfit} Nothing was changed.`);
      const views = await bypassingViews(session);
      const before = query.writes ? await changedRows(session) : undefined;
      if (isLate(call)) return { kind: 'stale' };

      const values = parametersOf(query, call.effect, exactArguments(call.effect));
      const statement = new CappedStatement(query.sql, values, query.maxRows);
      const { rows, count, truncated } = await session.query(statement).finished;
      if (
        before &&
        (truncated || count > query.maxRows || (await mostChanged(session, before)) > query.maxRows)
      ) {
        const why = `The query would change or return more than ${query.maxRows} rows, or more than a result holds. The tool's maxRows counts what triggers, cascades and procedures change too.`;
        return refuse('limit_exceeded', why);
      }
      const bypass = await viewFault(session, views);
      if (bypass) return refuseDestination(`${bypass} Nothing was changed.`);
      // A read is never committed, so not even a notification comes of it.
      if (!before) return succeed({ rows }, truncated, call);
      phase = 'committing';
      await session.query('commit');
      return succeed({ rows, count }, false, call);
    } catch (error) {
      if (phase === 'running' && wire.errored instanceof TooMuch)
        return refuse(
          'limit_exceeded',
          'The query returned too much for its use of views to be checked. Select less.',
        );
      return judgeError(error as Error, phase, call);
    } finally {
      clearTimeout(timer);
      // Closes cleanly if the session is idle. Either way the server rolls back what was not committed.
      void session.end();
      setImmediate(() => wire.destroy());
    }
  }
}
