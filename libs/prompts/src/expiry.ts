import { In, LessThanOrEqual, MoreThan } from 'typeorm';

/** Expiry for a kind whose rows never say `expired`: a row has expired once its time has come in one of these statuses. */
export class Expiry<Stored extends string> {
  constructor(private readonly expiring: Stored[]) {}

  statusOf({ status, expiresAt }: { status: Stored; expiresAt: Date }, now: number): Stored | 'expired' {
    return this.expiring.includes(status) && now >= expiresAt.getTime() ? 'expired' : status;
  }

  /** The TypeORM condition for the rows that have this status now. */
  where(status: Stored | 'expired' | undefined, now: number) {
    if (status === undefined) return {};
    if (status === 'expired') return { status: In(this.expiring), expiresAt: LessThanOrEqual(new Date(now)) };
    return this.expiring.includes(status) ? { status, expiresAt: MoreThan(new Date(now)) } : { status };
  }
}
