import type { Difference } from '#contracts';
import { Badge, Code, Lines } from '../parts/text.js';

const shown = (value: unknown): string => (value === undefined ? 'nothing' : JSON.stringify(value));

export const Differences = ({ differences }: { differences: Difference[] }) =>
  differences.length === 0 ? (
    <p>No difference.</p>
  ) : (
    <Lines>
      {differences.map(({ path, change, before, after }) => (
        <>
          <Badge of={change} /> <Code>{`${path}: ${shown(before)} → ${shown(after)}`}</Code>
        </>
      ))}
    </Lines>
  );
