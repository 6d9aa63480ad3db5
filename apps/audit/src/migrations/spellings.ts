import type { QueryRunner } from 'typeorm';
import { migration } from '#database';
import { foldCase } from '../records/terms.js';

const Table = migration(
  'Spellings1798000000530',
  `CREATE TABLE audit.spellings (folded text NOT NULL, term text NOT NULL);
   CREATE INDEX ON audit.spellings USING hash (folded);

   DECLARE spelled CURSOR FOR
     SELECT DISTINCT term FROM audit.revisions, unnest(terms) AS term
     WHERE starts_with(term, tenant || ' resource ') AND term COLLATE "C" ~ '[^ -@[-~]';`,
);

/**
 * Records used to be filed under their resources as they were spelled, and the ledger cannot be changed. So a search
 * looks those spellings up here. They are folded in JavaScript, because PostgreSQL's `lower` depends on its locale.
 */
export class Spellings extends Table {
  override async up(runner: QueryRunner): Promise<void> {
    await super.up(runner);
    for (;;) {
      const rows = (await runner.query('FETCH 10000 FROM spelled')) as { term: string }[];
      if (rows.length === 0) break;
      await runner.query('INSERT INTO audit.spellings SELECT * FROM unnest($1::text[], $2::text[])', [
        rows.map(({ term }) => foldCase(term)),
        rows.map(({ term }) => term),
      ]);
    }
    await runner.query('CLOSE spelled');
  }
}
