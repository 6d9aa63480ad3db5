import { useState } from 'react';
import { Link, useSearchParams } from 'wouter';
import { useList } from '../api.js';
import { Failure, Loading, Title } from '../parts/states.js';
import { steady } from '../parts/steadiness.js';
import { ShowMore } from '../parts/table.js';
import { PlanCard, RequestCard } from './cards.js';
import type { Asked } from './vote-card.js';

/** Every card keeps the place that it first had, after it has ended too. New ones come last. */
function useCards(waiting: Asked[]) {
  const [cards, setCards] = useState<Asked[]>([]);
  const known = new Set(cards.map(({ id }) => id));
  const listed = new Map(waiting.map((item) => [item.id, item]));
  const fresh = [...listed.values()].filter(({ id }) => !known.has(id));
  if (fresh.length > 0) setCards([...cards, ...fresh]);
  return {
    cards: cards.map((card) => ({ item: listed.get(card.id) ?? card, isListed: listed.has(card.id) })),
    clear: () => setCards(cards.filter(({ id }) => listed.has(id))),
  };
}

function Cards({ linked }: { linked: string | null }) {
  const requests = useList('GET /v1/approvals', { limit: linked ? 500 : 25 }, { live: true });
  const plans = useList('GET /v1/plans', {}, { live: true });
  const lists = linked ? [requests] : [requests, plans];
  const isLoading = lists.some(({ isPending }) => isPending);
  const waiting: Asked[] = linked
    ? (requests.data ?? []).filter(({ intentId }) => intentId === linked)
    : [...(requests.data ?? []), ...(plans.data ?? [])];
  const { cards, clear } = useCards(waiting);
  const failed = lists.find(({ error }) => error);
  const unfinished = lists.find(({ hasNextPage }) => hasNextPage);
  const isWhole = !isLoading && !failed && !unfinished;

  return (
    <>
      <Failure error={failed?.error ?? null} retry={() => Promise.all(lists.map((list) => list.refetch()))} />
      {linked && (
        <p>
          {isWhole &&
            cards.length === 0 &&
            'The request in your link is not waiting for you. It may have been answered, or have expired. '}
          <Link href="/approvals">Show all requests</Link>
        </p>
      )}
      {cards.map(({ item, isListed }) =>
        'effect' in item ? (
          <RequestCard key={item.id} {...{ item, isListed }} />
        ) : (
          <PlanCard key={item.id} {...{ item, isListed }} />
        ),
      )}
      {isLoading && <Loading />}
      {!linked && isWhole && waiting.length === 0 && (
        <p className="soft">Nothing is waiting for you. New requests appear here by themselves.</p>
      )}
      <div className="row">
        {unfinished && <ShowMore list={unfinished} />}
        {!linked && cards.some(({ isListed }) => !isListed) && (
          <button ref={steady} onClick={clear}>
            Clear the finished ones
          </button>
        )}
      </div>
    </>
  );
}

export function Inbox() {
  const linked = useSearchParams()[0].get('intent');
  return (
    <>
      <Title>Approvals</Title>
      <Cards key={linked} linked={linked} />
    </>
  );
}
