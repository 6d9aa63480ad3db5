import { Obligations, type JsonObject } from '#contracts';
import { cutTermsOf, type Charge, type Ruling } from '#domain';

/** The obligations that cut a result, and the budgets that its rows are charged to. */
export function resultTermsOf(obligations: JsonObject, charges: Charge[]): string[] {
  return [
    ...cutTermsOf(Obligations.parse(obligations)),
    ...charges.flatMap(({ unit, budget }) => (unit === 'rows' ? [budget] : [])),
  ];
}

/** A repeat gets the first intent's result only if its own call would pass now, and would show it no less. */
export const mayRead = ({ verdict, obligations, charges }: Ruling, firstTerms: string[]): boolean =>
  verdict !== 'deny' && resultTermsOf(obligations, charges).every((term) => firstTerms.includes(term));
