import { LRUCache } from 'lru-cache';
import { WEEKDAYS, type Hours } from '#contracts';

const clocks = new LRUCache<string, Intl.DateTimeFormat>({
  max: 500,
  memoMethod: (timeZone) =>
    new Intl.DateTimeFormat('en-US', {
      timeZone,
      weekday: 'short',
      hour: '2-digit',
      minute: '2-digit',
      hourCycle: 'h23',
    }),
});

export function isWithinHours({ timeZone, from, to, days }: Hours, now: number): boolean {
  const parts = new Map(
    clocks
      .memo(timeZone)
      .formatToParts(now)
      .map(({ type, value }) => [type, value]),
  );
  const time = `${parts.get('hour') ?? ''}:${parts.get('minute') ?? ''}`;
  const today = WEEKDAYS.findIndex((day) => day === parts.get('weekday')?.toLowerCase());
  const isOpenOn = (index: number): boolean => days?.some((day) => day === WEEKDAYS.at(index)) ?? true;

  if (from < to) return from <= time && time < to && isOpenOn(today);
  return time >= from ? isOpenOn(today) : time < to && isOpenOn(today - 1);
}

export const describeHours = ({ timeZone, from, to, days }: Hours): string =>
  `${from} to ${to}${days ? ` on ${days.join(', ') || 'no day'}` : ''} in ${timeZone}`;
