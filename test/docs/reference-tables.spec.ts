import { readFileSync, writeFileSync } from 'node:fs';
import { filesIn } from './pages.js';
import { TABLES } from './reference-tables.js';

test.each(Object.keys(TABLES))('the manual has the table of %s as the source declares it', (name) => {
  const place = new RegExp(`(?<=<!-- table: ${name} -->\n).*?(?=<!-- end -->)`, 's');
  const pages = filesIn('docs/reference', '.md').filter((page) => place.test(readFileSync(page, 'utf8')));
  expect(pages).toHaveLength(1);

  const recorded = () => readFileSync(pages[0], 'utf8');
  const current = recorded().replace(place, () => `\n${TABLES[name]()}\n\n`);
  if (process.env.WRIT_RECORD_API) writeFileSync(pages[0], current);
  // If this fails, run: npm run record-api
  expect(recorded()).toBe(current);
});
