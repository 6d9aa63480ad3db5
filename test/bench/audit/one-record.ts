import { poll } from '#client';
import type { LocalTenant } from '../../../apps/demo/src/local-tenant.js';
import { Billing } from '../../../apps/demo/src/tour/billing.js';
import { setUpTenant, TASK, USER } from '../../../apps/demo/src/tour/demo-tenant.js';

/** Sends one call through the whole line, and resolves once its record is sealed. */
export async function makeOneRecord(tenant: LocalTenant): Promise<void> {
  const billing = new Billing();
  try {
    await setUpTenant(tenant, { url: await billing.listen(), credential: billing.credential });
    const { workload } = await (await tenant.signIn(USER)).startTask(TASK);
    const { status, reason } = await workload.send({ tool: 'orders.get', arguments: { order: 'o-731' } });
    if (status !== 'succeeded') throw new Error(`The call to copy did not succeed: ${reason.message}`);
    const auditor = await tenant.signInAsAdmin();
    await poll('its record to be sealed', async () =>
      (await auditor.auditRecords().all()).some(({ complete }) => complete),
    );
  } finally {
    await billing.server.close();
  }
}
