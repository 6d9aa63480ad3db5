import { expect, test } from '@jest/globals';
import { refund } from '../e2e/support/bundle.js';
import { sql } from '../e2e/support/inside.js';
import { World } from '../e2e/support/world.js';
import { eventually } from '../support/stack.js';
import { button, describeBrowser, expectUsable, settled, signedIn, unsettleOn } from './page.js';

const SETTLING = 1000;
const cardOf = (page, text) => page.getByRole('article').filter({ hasText: text });
const amounts = ({ shop }) => shop.received.map(({ body }) => body.amount);

async function centreOf(control) {
  const { x, y, width, height } = await control.boundingBox();
  return [x + width / 2, y + height / 2];
}

/** Presses the mouse there without asking, as Playwright would, whether the control is ready. */
const tap = async (page, control) => page.mouse.click(...(await centreOf(control)));

/** The changes that the page asks for. */
function changesFrom(page) {
  const sent = [];
  page.on('request', (request) => request.method() !== 'GET' && sent.push(new URL(request.url()).pathname));
  return sent;
}

/** Stops the page's clock, so that no control settles and nothing is polled until the test says so. */
async function stopTime(page) {
  // This is refused if the moment has passed.
  await eventually(async () => page.clock.pauseAt((await page.evaluate('Date.now()')) + 1000));
}

/** Makes the page read everything again while time stands still, until the check holds and no read is left to cut off. */
function rereader(page) {
  const open = new Set();
  page.on('request', (request) => open.add(request));
  for (const end of ['requestfinished', 'requestfailed']) page.on(end, (request) => open.delete(request));
  return async (check) => {
    await eventually(async () => {
      await page.clock.runFor(1);
      if (await check()) return true;
      await page.evaluate("for (const type of ['offline', 'online']) dispatchEvent(new Event(type))");
      return false;
    });
    await eventually(() => open.size === 0);
  };
}

describeBrowser('a tap in the console', () => {
  test('a card that ends keeps its place and says how, so a late tap pays nothing', async () => {
    const world = await World.create();
    const task = await world.task();
    const other = await world.task();
    const held = [];
    for (const amount of ['5', '6', '7', '8', '950'])
      held.push(await world.propose(amount === '7' ? other : task, refund(amount)));
    const [cancelled, elsewhere, revoked, here, large] = held;
    const page = await signedIn(world, 'rep', { phone: true });
    const sent = changesFrom(page);
    const last = button(cardOf(page, 'AUD 950.00'), 'Approve');
    await last.waitFor();
    const placeOfLast = async () => (await centreOf(last))[1] + (await page.evaluate('scrollY'));
    const before = await placeOfLast();

    const first = button(cardOf(page, 'AUD 5.00'), 'Approve');
    await first.scrollIntoViewIfNeeded();
    const place = await centreOf(first);
    await task.workload.approvals.cancel(cancelled.requestId);
    await elsewhere.reject();
    await world.rep.revoke({ kind: 'task', id: other.grant.task, reason: 'Done' });
    await cardOf(page, 'AUD 5.00').getByText('Cancelled by its agent').waitFor();
    await cardOf(page, 'AUD 6.00').getByText('Rejected. It will not run.').waitFor();
    await cardOf(page, 'AUD 7.00').getByText('no longer allowed').waitFor();
    await settled(page);
    await page.mouse.click(...place);

    await button(cardOf(page, 'AUD 8.00'), 'Approve').dblclick();
    await cardOf(page, 'AUD 8.00').getByText('Approved by you.').waitFor();
    await here.outcome;
    expect(sent).toEqual([`/v1/approvals/${here.id}/approve`]);
    expect(amounts(world)).toEqual(['8.00']);
    // A badge in place of a countdown may wrap otherwise, but no card has left.
    expect(Math.abs((await placeOfLast()) - before)).toBeLessThan(150);
    await expectUsable(page, 'finished-phone');

    // An ordinary click counts, though the page changes after Playwright's checks, and again during the press.
    const clear = button(page, 'Clear the finished ones');
    await unsettleOn(clear, 'pointermove');
    await unsettleOn(clear, 'pointerdown');
    await clear.click();
    await eventually(async () => (await page.getByRole('article').count()) === 1);
    await large.reject();
    await Promise.all([cancelled, elsewhere, revoked, large].map(({ outcome }) => outcome));
  });

  test('a request that expires and a plan that is answered elsewhere stay too', async () => {
    const world = await World.create();
    const task = await world.task();
    const held = await world.propose(task, refund('5'));
    const plan = await task.workload.plans.propose({
      tools: ['notes.add'],
      resources: ['order:*'],
      limits: { calls: 2 },
    });
    const page = await signedIn(world, 'rep');
    await page.getByRole('article').nth(1).waitFor();

    await sql('UPDATE approvals.requests SET expires_at = now(), review_at = now() WHERE id = $1', [held.id]);
    await world.rep.consents.approvePlan(plan.id, { fingerprint: plan.fingerprint });
    await cardOf(page, 'AUD 5.00').getByText('Expired before it was approved').waitFor();
    await cardOf(page, 'notes.add').getByText('Approved by you.').waitFor();
    expect(await button(page, 'Approve').count()).toBe(0);
    await world.expectDenied(held.outcome, 'approval_expired');
    await expectUsable(page, 'finished');
  });

  test('a control that has just appeared or moved takes no tap or key, but scrolling holds nothing up', async () => {
    const world = await World.create();
    const task = await world.task();
    const page = await signedIn(world, 'rep', { clock: true });
    await page.getByText('Nothing is waiting for you').waitFor();
    const sent = changesFrom(page);
    const reread = rereader(page);
    await stopTime(page);

    const [small, large] = [await world.propose(task, refund('5')), await world.propose(task, refund('950'))];
    const approve = button(cardOf(page, 'AUD 5.00'), 'Approve');
    const reject = button(cardOf(page, 'AUD 950.00'), 'Reject');
    await reread(() => reject.isVisible());
    await approve.focus();
    await tap(page, approve);
    await approve.press('Enter');
    await approve.press('Space');

    // A press that began too early stays too early.
    await page.mouse.down();
    await approve.focus();
    await page.keyboard.down('Space');
    await page.clock.runFor(SETTLING);
    await page.keyboard.up('Space');
    await page.mouse.up();

    const banner = page.getByText('Writ cannot be reached');
    await page.context().setOffline(true);
    await reread(() => banner.isVisible());
    await approve.focus();
    await tap(page, approve);
    await page.context().setOffline(false);
    await reread(() => banner.isHidden());
    await tap(page, approve);

    // The second half of a double click lands on what the dialog covered.
    await page.clock.runFor(SETTLING);
    await tap(page, button(cardOf(page, 'AUD 5.00'), 'Approve and allow more'));
    await tap(page, button(page.getByRole('dialog'), 'Approve and allow more'));
    await page.getByLabel('Further calls').press('Enter');
    await page.clock.runFor(SETTLING);
    await tap(page, button(page, 'Cancel'));
    await tap(page, approve);

    await page.clock.runFor(SETTLING);
    await reject.scrollIntoViewIfNeeded();
    await tap(page, reject);
    await reread(() => page.getByText('Rejected by you.').isVisible());
    expect(sent).toEqual([`/v1/approvals/${large.id}/reject`]);
    await small.reject();
    await Promise.all([small.outcome, large.outcome]);
    expect(world.shop.received).toEqual([]);
  });
});
