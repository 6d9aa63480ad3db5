import { celError, celType, isCelError, type CelInput, type CelResult, type CelValue } from '@bufbuild/cel';
import { messageOf } from '#contracts';
import type { Budget } from './budget.js';
import { Pattern, stepsToCompile } from './pattern.js';

/** One evaluation. */
export interface Run {
  facts: Record<string, CelInput>;
  budget: Budget;
  /** The variables of the loops that are under way, and the lists that `map` and `filter` are building. */
  locals: CelResult[];
  built: CelValue[][];
  searchers?: Map<string, (text: string) => boolean>;
}

export type Part = (run: Run) => CelResult;

export const PART = 5;
/** An error captures its stack. */
export const ERROR = 800;
/** A pattern that is written out is compiled once, so each evaluation pays only a share of that. */
const SHARE = 1 / 20;

export function failure(message: string, { budget }: Run): CelResult {
  budget.spend(ERROR);
  return celError(message);
}

/** One operand that decides is enough, whatever errors the others give. */
export const logic =
  (operands: Part[], decisive: boolean): Part =>
  (run) => {
    let result: CelResult = !decisive;
    for (const part of operands) {
      run.budget.spend(2);
      const value = part(run);
      if (value === decisive) return decisive;
      if (typeof value === 'boolean' || typeof result !== 'boolean') continue;
      result = isCelError(value) ? value : failure('type mismatch: expected bool', run);
    }
    return result;
  };

export const choice =
  (test: Part, ifTrue: Part, ifFalse: Part): Part =>
  (run) => {
    run.budget.spend(PART);
    const holds = test(run);
    if (typeof holds === 'boolean') return (holds ? ifTrue : ifFalse)(run);
    return isCelError(holds)
      ? holds
      : failure(`found no matching overload for _?_:_ applied to '(${celType(holds).name})'`, run);
  };

export function matcher(isWrittenOut: boolean): (run: Run, text: string, source: string) => CelResult {
  let kept: { pattern?: Pattern; steps: number } | undefined;
  return (run, text, source) => {
    run.budget.spend(source.length / 8);
    let search = (run.searchers ??= new Map<string, (text: string) => boolean>()).get(source);
    if (!search) {
      const known = isWrittenOut
        ? (kept ??= { steps: SHARE * stepsToCompile(source) })
        : { pattern: undefined, steps: stepsToCompile(source) };
      run.budget.spend(known.steps);
      try {
        known.pattern ??= new Pattern(source);
      } catch (error) {
        run.budget.spend(stepsToCompile(source));
        return failure(messageOf(error), run);
      }
      run.searchers.set(source, (search = known.pattern.searcher(run.budget)));
    }
    return search(text);
  };
}
