import { World } from '../e2e/support/world.js';
import { stackDirectory, writ } from '../support/stack.js';
import { describeBrowser, signedIn } from './page.js';

describeBrowser('another account', () => {
  test('a bad token gets a plain message, and what writ token prints signs the person in', async () => {
    const world = await World.create();
    const page = await signedIn(world, 'rep');
    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.getByRole('button', { name: 'Another account' }).click();
    const paste = async (text) => {
      await page.getByLabel('Paste what').fill(text);
      await Promise.all([page.waitForEvent('load'), page.getByRole('button', { name: 'Sign in' }).click()]);
    };

    const { stdout } = await writ([
      'token',
      '--dir',
      stackDirectory(),
      '--tenant',
      world.tenant,
      '--user',
      'ann',
    ]);
    for (const bad of ['hello', stdout.slice(0, -10)]) {
      await paste(bad);
      expect(await page.getByRole('alert').innerText()).toContain('not a token of this stack');
    }
    await paste(`  ${stdout.slice(0, 80)} ${stdout.slice(80)} `);
    await page.getByRole('navigation').waitFor();
    expect(await page.getByRole('banner').innerText()).toContain('ann');
  });
});
