import { toMilliseconds, type Obligations } from '#contracts';

const union = (lists: string[][]): string[] => [...new Set(lists.flat())].sort();

/** Obligations that, when met, meet all of these. */
export function strictest(all: Obligations[]): Obligations {
  const redact = union(all.map((each) => each.redact ?? []));
  const tags = union(all.map(({ auditTag }) => auditTag?.split(',') ?? []));
  const [maxRows] = all.flatMap((each) => each.maxRows ?? []).sort((a, b) => a - b);
  const [deadline] = all
    .flatMap((each) => each.deadline ?? [])
    .sort((a, b) => toMilliseconds(a) - toMilliseconds(b));
  return {
    ...(redact.length > 0 && { redact }),
    ...(maxRows !== undefined && { maxRows }),
    ...(deadline !== undefined && { deadline }),
    ...(tags.length > 0 && { auditTag: tags.join(',') }),
  };
}
