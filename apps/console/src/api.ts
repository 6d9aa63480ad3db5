import { useInfiniteQuery, useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { useRef } from 'react';
import type { Page, ProblemBody } from '#contracts';
import { session } from './session.js';

type Query = Record<string, string | number | undefined>;

export const POLL_INTERVAL = 2000;
const PATIENCE = 20_000;

export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** A path in which each value fills exactly one segment. */
export const path = (parts: TemplateStringsArray, ...ids: (string | number)[]): string =>
  String.raw(parts, ...ids.map(encodeURIComponent));

export function withQuery(route: string, query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]) =>
    value === undefined || value === '' ? [] : [[name, String(value)]],
  );
  return given.length > 0 ? `${route}?${new URLSearchParams(given).toString()}` : route;
}

/** Whether a change that failed may have taken effect all the same. */
export const isInDoubt = (error: unknown): boolean => error instanceof ApiError && error.code === 'in_doubt';

const UNREACHABLE = 'Writ cannot be reached.';

/** The API's words are for programs, and name an item by its id. Here the message stands beside its item. */
function plainly(code: string, detail: string): string {
  switch (code) {
    case 'not_pending':
      return 'It had already been answered or cancelled.';
    case 'approval_expired':
      return 'It had already expired.';
    case 'not_unknown':
      return `Someone else, or the downstream itself, had already settled this call. ${detail}`;
    case 'stale_base':
      return 'Someone changed the bundle after you read the difference. Read it again.';
    default:
      return detail.replace(/^The request [\da-f-]{36}/, 'This request');
  }
}

/** Only a refusal proves that a change was not made. Without an answer, or with a fault, it may have been. */
function faultOf(method: string, status: number, { code = '', detail }: Partial<ProblemBody> = {}): ApiError {
  const isAway = status === 0 || status > 500;
  const said = isAway ? `${UNREACHABLE} ${detail ?? ''}`.trim() : (detail ?? `Writ answered ${status}.`);
  if (method === 'GET') return new ApiError(status, code, said);
  if (isAway || status === 500) {
    const doubt =
      'What you sent may have arrived and taken effect, so check before you repeat it. It will not be sent again by itself.';
    return new ApiError(status, 'in_doubt', `${said} ${doubt}`);
  }
  return new ApiError(status, code, `Writ refused this, and it did not count. ${plainly(code, said)}`);
}

async function request<Answer>(
  {
    method,
    route,
    body,
    signal,
  }: { method: string; route: string; body?: object | undefined; signal?: AbortSignal },
  read: (response: Response) => Promise<Answer>,
): Promise<Answer> {
  const headers = {
    authorization: `Bearer ${(await session.token()) ?? ''}`,
    ...(body && { 'content-type': 'application/json' }),
  };
  const isOffline = !navigator.onLine;
  const response = await fetch(route, { method, headers, body: body && JSON.stringify(body), signal }).catch(
    () => {
      if (!isOffline) throw faultOf(method, 0);
      const unsent = method === 'GET' ? '' : ' Nothing was sent, and nothing will be sent later.';
      throw new ApiError(0, 'offline', `${UNREACHABLE} You are offline.${unsent}`);
    },
  );
  if (!response.ok)
    throw faultOf(method, response.status, (await response.json().catch(() => ({}))) as Partial<ProblemBody>);
  return read(response).catch(() => {
    throw faultOf(method, 0);
  });
}

export const call = <Answer>(method: string, route: string, body?: object): Promise<Answer> =>
  request(
    { method, route, body, signal: AbortSignal.timeout(PATIENCE) },
    (response) => response.json() as Promise<Answer>,
  );

export async function save(route: string, name: string): Promise<void> {
  const bytes = await request({ method: 'GET', route }, (response) => response.arrayBuffer());
  // Never its own type, under which the browser might run it in the console's origin.
  const href = URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** @param pollWhile whether to ask again in a moment */
export const useResource = <Answer>(route: string, pollWhile?: (answer: Answer) => boolean) =>
  useQuery({
    queryKey: [route],
    queryFn: () => call<Answer>('GET', route),
    refetchInterval: ({ state: { data } }) => (data !== undefined && pollWhile?.(data) ? 1000 : false),
  });

export const useList = <Item>(route: string, query: Query = {}, { live = false } = {}) =>
  useInfiniteQuery({
    queryKey: [route, query],
    queryFn: ({ pageParam }) =>
      call<Page<Item>>('GET', withQuery(route, { limit: 25, ...query, cursor: pageParam })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
    refetchInterval: live && POLL_INTERVAL,
  });

export type List<Item> = ReturnType<typeof useList<Item>>;

/** A change, after which everything on the screen is read again. While it is under way, asking again does nothing. */
export function useChange<Answer, Given = void>(change: (given: Given) => Promise<Answer>) {
  const cache = useQueryClient();
  // `isPending` shows only at the next render, which a double click can beat.
  const isUnderWay = useRef(false);
  const { mutate, isPending, error, variables } = useMutation({
    mutationFn: change,
    onSettled: () => {
      isUnderWay.current = false;
      void cache.invalidateQueries();
    },
  });
  const mutateOnce = (given: Given): void => {
    if (isUnderWay.current) return;
    isUnderWay.current = true;
    mutate(given);
  };
  return { mutate: mutateOnce, isPending, error, variables };
}
