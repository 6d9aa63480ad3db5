import { celMap, type CelInput } from '@bufbuild/cel';
import type { Json, Outcomes } from '#contracts';
import { sharedBudget, toCel } from '../rules/conditions.js';
import type { Conditional } from './conditional.js';

/** What `outcomes` read. A body that was cut off is undefined, so no condition on it can be evaluated. */
interface ResponseFacts {
  status: number;
  headers: Record<string, string>;
  body: Json | undefined;
}

interface DeclaredOutcome {
  /** Undefined if no entry holds. */
  then: Outcomes[number]['then'] | undefined;
  /** A condition that was tried could not be evaluated. */
  hasFault: boolean;
}

export type OutcomeCheck = (response: ResponseFacts) => DeclaredOutcome;

export function outcomeCheckOf(entries: Conditional<Outcomes[number]>[]): OutcomeCheck {
  if (entries.length === 0) return () => ({ then: undefined, hasFault: false });
  return ({ status, headers, body }) => {
    const members = new Map<string, CelInput>().set('status', BigInt(status)).set('headers', toCel(headers));
    if (body !== undefined) members.set('body', toCel(body));
    const response = celMap(members);
    const budget = sharedBudget();
    let hasFault = false;
    for (const { condition, definition } of entries) {
      const holds = condition({ response }, budget);
      if (holds === true) return { then: definition.then, hasFault };
      hasFault ||= holds !== false;
    }
    return { then: undefined, hasFault };
  };
}
