/** `missing` and `unsafe` fail the check. A `note` is for what Writ cannot tell, or can do without. */
export interface Diagnosis {
  level: 'ok' | 'note' | 'missing' | 'unsafe';
  message: string;
}

/** One diagnosis if the condition holds, and otherwise none. */
export const when = (holds: boolean, level: Diagnosis['level'], message: string): Diagnosis[] =>
  holds ? [{ level, message }] : [];

const SHOWN = 3;

/** One diagnosis for all of these names, or none if there are no names. */
export function about(names: string[], level: Diagnosis['level'], message: string): Diagnosis[] {
  const more = names.length > SHOWN ? ` and ${names.length - SHOWN} more` : '';
  return when(names.length > 0, level, `${names.slice(0, SHOWN).join(', ')}${more}: ${message}`);
}
