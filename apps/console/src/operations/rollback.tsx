import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { Applied, BundleVersion, Comparison, Page } from '#contracts';
import { ApiError, call, path } from '../api.js';
import { Dialog } from '../parts/dialog.js';
import { tell } from '../parts/notices.js';
import { Loaded } from '../parts/states.js';
import { Differences } from './differences.js';

async function compareWithActive(version: number): Promise<Comparison> {
  const { items } = await call<Page<BundleVersion>>('GET', '/v1/bundles?limit=1');
  return call('GET', path`/v1/bundles/${version}/differences?from=${items[0]?.version ?? 0}`);
}

const Outcome = ({ version, proposal }: Applied) => (
  <p role="status" className="note neutral">
    {proposal ? (
      <>
        Proposed. Another policy administrator must confirm it, with <code>writ bundle confirm</code>.
      </>
    ) : (
      `Done. Version ${version} is active.`
    )}
  </p>
);

/** It names the version whose difference is on the screen, so it undoes nothing that the person has not seen. */
export function Rollback({ version }: { version: number }) {
  const subject = { id: `rollback ${version}`, title: `Go back to version ${version}` };
  const [refusals, setRefusals] = useState(0);
  // It is read again only after a refusal, and never changes under someone who has read it.
  const comparison = useQuery({
    queryKey: ['rollback', version, refusals],
    queryFn: () => compareWithActive(version),
    staleTime: 'static',
    gcTime: 0,
  });

  async function run(): Promise<void> {
    if (!comparison.data) throw new Error('Nothing was sent, because the difference could not be shown.');
    const route = path`/v1/bundles/${version}/rollback?base=${comparison.data.from}`;
    try {
      tell(subject, <Outcome {...await call<Applied>('POST', route)} />, { isGood: true });
    } catch (error) {
      if (error instanceof ApiError && error.code === 'stale_base') setRefusals((count) => count + 1);
      throw error;
    }
  }

  return (
    <Dialog {...subject} action="Roll back" isLoading={comparison.isPending} run={run}>
      <Loaded query={comparison}>
        {({ from, differences }) => (
          <>
            <p className="soft">Compared with version {from}, which is active:</p>
            <Differences differences={differences} />
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
