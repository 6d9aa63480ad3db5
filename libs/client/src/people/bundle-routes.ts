import {
  Applied,
  BundleProposal,
  BundleVersion,
  Comparison,
  ProposalDetail,
  StoredBundle,
  type BaseQuery,
  type PageQuery,
  type ProposalConfirmation,
  type ProposalQuery,
  type ProposalRejection,
} from '#contracts';
import { route, withJson, type Http } from '../transport/http.js';
import type { Listing } from '../transport/listing.js';

/** The bundle's history and proposals. */
export class BundleRoutes {
  constructor(private readonly http: Http) {}

  /** Newest first. */
  history(paging?: Partial<PageQuery>): Listing<BundleVersion> {
    return this.http.list(BundleVersion, '/v1/bundles', paging);
  }

  version(version: number): Promise<StoredBundle> {
    return this.http.get(StoredBundle, route`/v1/bundles/${String(version)}`);
  }

  /** Without `from`, what that version itself changed. */
  differences(to: number, from?: number): Promise<Comparison> {
    return this.http.get(Comparison, route`/v1/bundles/${String(to)}/differences`, { from });
  }

  /** Applies an earlier bundle again, as a new version. With `base`, only while that version is active. */
  rollback(version: number, { base }: BaseQuery = {}): Promise<Applied> {
    return this.http.call(Applied, {
      method: 'POST',
      path: route`/v1/bundles/${String(version)}/rollback`,
      query: { base },
    });
  }

  /** Newest first. */
  proposals(query?: Partial<ProposalQuery>): Listing<BundleProposal> {
    return this.http.list(BundleProposal, '/v1/bundles/proposals', query);
  }

  proposal(id: string): Promise<ProposalDetail> {
    return this.http.get(ProposalDetail, route`/v1/bundles/proposals/${id}`);
  }

  /** The digest is that of the bundle which the caller has read. */
  confirm(id: string, confirmation: ProposalConfirmation): Promise<BundleProposal> {
    return this.http.call(
      BundleProposal,
      withJson('POST', route`/v1/bundles/proposals/${id}/confirm`, confirmation),
    );
  }

  reject(id: string, rejection: ProposalRejection = {}): Promise<BundleProposal> {
    return this.http.call(
      BundleProposal,
      withJson('POST', route`/v1/bundles/proposals/${id}/reject`, rejection),
    );
  }
}
