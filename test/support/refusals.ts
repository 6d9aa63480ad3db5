import { describePath, InvalidInput, orInvalid } from '#contracts';
import { reviewBundle } from '#domain';
import { bundleInput } from './fixtures.js';

/** The whole message with which input is refused, or undefined if it is taken. */
export function refusalOf(read: () => unknown) {
  const result = orInvalid(read);
  return result instanceof InvalidInput ? result.message : undefined;
}

/** What an author is told of a bundle with these fields, a line for each fault. */
export const faultsIn = (fields) =>
  reviewBundle(bundleInput(fields)).map(({ path, message }) => `${describePath(path)}: ${message}`);

/** The same for a bundle of one tool and its connector, with paths from the tool. */
export const faultsInTool = (tool, connector) =>
  faultsIn({ tools: [tool], connectors: [connector] }).map((line) => line.replace(/^tools\[0\]\./, ''));
