/** Patterns of resources, by their segments, so that a resource is not tried against each of thousands. */
export class PatternTree {
  #below: Map<string, PatternTree> | undefined;
  #ends = false;
  /** A pattern ends with `**` just below. */
  #isOpen = false;

  constructor(patterns: string[][] = []) {
    for (const pattern of patterns) this.#add(pattern, 0);
  }

  matches(segments: string[], depth = 0): boolean {
    const segment = segments[depth];
    if (segment === undefined) return this.#ends;
    const under = (part: string): boolean => this.#below?.get(part)?.matches(segments, depth + 1) ?? false;
    return this.#isOpen || under('*') || (segment !== '*' && under(segment));
  }

  #add(pattern: string[], depth: number): void {
    const part = pattern[depth];
    if (part === undefined) this.#ends = true;
    else if (part === '**' && depth === pattern.length - 1) this.#isOpen = true;
    else {
      const key = part === '**' ? '*' : part;
      const below = this.#below?.get(key) ?? new PatternTree();
      (this.#below ??= new Map()).set(key, below);
      below.#add(pattern, depth + 1);
    }
  }
}
