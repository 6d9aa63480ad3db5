import { Injectable } from '@nestjs/common';
import { toMilliseconds, type JsonObject, type QueryCall } from '#contracts';
import { boundValuesOf, databaseOf, parametersOf, sqlFaults } from '#domain';
import { externalIdOf } from '../../results/pointer.js';
import { timedOut } from '../causes.js';
import type { ConnectorKind, ConnectorCall, CallResult } from '../connector.js';
import { isLate, refuseDestination } from '../errands.js';
import { resultOf } from '../result-of.js';
import { CappedStatement } from './capped-statement.js';
import { findingOf, refuse, type Phase } from './findings.js';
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

function succeed(body: JsonObject, truncated: boolean, errand: ConnectorCall): CallResult {
  const result = resultOf(body, errand);
  return {
    kind: 'succeeded',
    result: { ...result, truncated: truncated || result.truncated },
    externalId: externalIdOf(result.body, errand.tool.definition.result.externalId),
  };
}

/** Each call has a connection of its own, so nothing that one leaves in its session can reach another. */
@Injectable()
export class PostgresConnector implements ConnectorKind {
  async send(errand: ConnectorCall): Promise<CallResult> {
    const { connector, definition } = errand.tool;
    const [query, database, login] = [
      definition.query,
      databaseOf(connector),
      errand.credential?.reveal().login,
    ];
    if (!query || database === undefined || !login) throw new RangeError('The tool has no query to run.');
    const [fault] = sqlFaults(query);
    if (fault) return refuseDestination(`The tool's SQL was not run: it ${fault}.`);
    if (isLate(errand)) return { kind: 'stale' };

    const wire = new Wire(errand);
    const session = new Session(wire, database, login);
    const timeout = toMilliseconds(connector.timeout);
    const endsAt = performance.now() + timeout;
    const timer = setTimeout(() => wire.destroy(timedOut()), timeout);
    let phase: Phase = 'connecting';
    try {
      await session.connect();
      if (isLate(errand)) return { kind: 'stale' };
      phase = 'running';
      await begin(session, query, errand, endsAt - performance.now());
      const unfit = await sessionFault(session, query.writes);
      if (unfit) return refuseDestination(`${unfit} Nothing was changed.`);
      const views = await bypassingViews(session);
      const before = query.writes ? await changedRows(session) : undefined;
      if (isLate(errand)) return { kind: 'stale' };

      const statement = new CappedStatement(query.sql, parametersOf(query, errand.effect), query.maxRows);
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
      if (!before) return succeed({ rows }, truncated, errand);
      phase = 'committing';
      await session.query('commit');
      return succeed({ rows, count }, false, errand);
    } catch (error) {
      if (phase === 'running' && wire.errored instanceof TooMuch)
        return refuse(
          'limit_exceeded',
          'The query returned too much for its use of views to be checked. Select less.',
        );
      return findingOf(error as Error, phase, errand);
    } finally {
      clearTimeout(timer);
      // Says goodbye if the session is idle. Either way the server rolls back what was not committed.
      void session.end();
      setImmediate(() => wire.destroy());
    }
  }
}
