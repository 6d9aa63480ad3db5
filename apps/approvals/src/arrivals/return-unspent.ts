import type { Transaction } from '#database';
import { giveBack } from '#domain';
import { ConsentRow } from '../consents/consent.entity.js';
import { ArrivalRow } from './arrival.entity.js';

/** Gives each consent back the call and the money that these intents spent. Doing it twice gives back nothing more. */
export async function returnUnspent(tx: Transaction, intentIds: string[]): Promise<void> {
  const arrivals = [...(await tx.lockAll(ArrivalRow, intentIds)).values()];
  const consents = await tx.lockAll(
    ConsentRow,
    arrivals.flatMap(({ consent }) => consent ?? []),
  );
  for (const arrival of arrivals) {
    const row = consents.get(arrival.consent ?? '');
    if (row) row.spent = giveBack(row.spent, arrival.money ?? undefined);
    Object.assign(arrival, { consent: null, money: null });
  }
  await tx.writeAll(ConsentRow, [...consents.values()], 'replace');
  await tx.writeAll(ArrivalRow, arrivals, 'replace');
}
