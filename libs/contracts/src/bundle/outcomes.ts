import { z } from 'zod';
import { keyword, Text } from '../base/primitives.js';

/** What a downstream's answers mean. `when` is a CEL condition on `response`, and the first entry that holds decides. */
export const Outcomes = z
  .array(z.strictObject({ when: Text, then: keyword(['succeeded', 'failed', 'unknown', 'retry']) }))
  .max(100);
export type Outcomes = z.infer<typeof Outcomes>;
