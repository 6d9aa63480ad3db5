import { expect, it } from '@jest/globals';
import { SECOND } from '#contracts';
import { HeadStart } from './head-start.js';

// The call was cleared at second 100.
it.each([
  ['is young', 102, undefined, false],
  ['is slow, and nothing else ends', 103, undefined, true],
  ['has been overtaken', 103, { ended: 103, decided: 102, filed: 103 }, true],
  ['waits behind older calls', 108, { ended: 108, decided: 99, filed: 108 }, false],
  ['has waited too long behind them', 111, { ended: 111, decided: 99, filed: 111 }, true],
  ['waits behind a line that has stopped', 108, { ended: 105, decided: 99, filed: 105 }, true],
  ['may have ended in the backlog', 900, { ended: 90, decided: 89, filed: 900 }, false],
  ["is not behind another tenant's backlog", 900, { ended: 90, decided: 89, filed: 900, tenant: 'b' }, true],
])('a call that %s', (_, now, line, isOver) => {
  const headStart = new HeadStart();
  if (line)
    headStart.noteEnded(line.tenant ?? 'a', line.ended * SECOND, line.decided * SECOND, line.filed * SECOND);
  expect(headStart.isOver({ key: 'a/id', at: 100 * SECOND }, now * SECOND)).toBe(isOver);
});
