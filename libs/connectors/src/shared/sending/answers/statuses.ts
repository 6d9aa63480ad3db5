import type { Tool } from '#contracts';

/**
 * The statuses that refuse a request before it is acted on. Any other, such as 408, 424 or a proxy's own 499,
 * can also come after the work was done.
 */
const REFUSALS = new Set([
  ...[300, 301, 304, 305, 307, 308],
  ...[400, 401, 402, 403, 404, 405, 406, 407, 409, 410, 411, 412, 413, 414, 415, 416, 417, 418],
  ...[421, 422, 423, 425, 426, 428, 429, 431, 451],
]);

/** Under an idempotency key, these also mean that a request with that key is running, or has run. */
const KEY_IN_USE = new Set([409, 425]);

const sendsKey = ({ idempotency, request }: Tool): boolean =>
  idempotency !== undefined || Object.keys(request?.headers ?? {}).some((name) => /idempoten/i.test(name));

/** Whether a call that was answered with this status, from 300 up, can have taken effect all the same. */
export const leavesDoubt = (status: number, tool: Tool): boolean =>
  tool.category !== 'read' && (!REFUSALS.has(status) || (KEY_IN_USE.has(status) && sendsKey(tool)));
