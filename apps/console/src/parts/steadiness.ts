/** Longer than it takes a person to notice a change, and to hold back a finger that is already on its way. */
const SETTLING = 700;

/** What a control acts on. When that changes, the control is as good as new. */
const SUBJECT = 'dialog, article, tr, [role=group]';

interface Place {
  onScreen: string;
  inContent: string;
  contentHeight: number;
}

interface Watch {
  place: Place;
  timer?: ReturnType<typeof setTimeout>;
  /** The latest press began before it had settled, however late it ends. */
  isPressedEarly?: boolean;
}

const watches = new Map<Element, Watch>();

function placeOf(control: Element): Place {
  const { x, y, width, height } = control.getBoundingClientRect();
  const { scrollLeft, scrollTop, scrollHeight } = control.closest('dialog') ?? document.documentElement;
  const box = (left: number, top: number): string => [left, top, width, height].map(Math.round).join();
  return { onScreen: box(x, y), inContent: box(x + scrollLeft, y + scrollTop), contentHeight: scrollHeight };
}

/** A person's own scrolling changes only the place on the screen. A page that shrinks can scroll by itself. */
const hasMoved = (from: Place, to: Place): boolean =>
  from.onScreen !== to.onScreen &&
  (from.inContent !== to.inContent || from.contentHeight !== to.contentHeight);

const isSettling = (control: Element): boolean => control.ariaDisabled === 'true';

/** `aria-disabled`, because `disabled` would take the keyboard's focus away. */
function unsettle(control: Element, watch: Watch): void {
  clearTimeout(watch.timer);
  control.ariaDisabled = 'true';
  watch.timer = setTimeout(() => (control.ariaDisabled = null), SETTLING);
}

/** For when the console itself scrolls, or uncovers the page. */
export function unsettleAll(): void {
  for (const [control, watch] of watches) unsettle(control, watch);
}

function review(changes: MutationRecord[] = []): void {
  const changed = new Set(
    changes.flatMap(({ target }) => {
      const element = target instanceof Element ? target : target.parentElement;
      return element?.closest('[role=timer]') ? [] : (element?.closest(SUBJECT) ?? []);
    }),
  );
  // All are measured before any is marked, so that the browser lays the page out only once.
  const measured = Array.from(watches, ([control, watch]) => ({ control, watch, place: placeOf(control) }));
  for (const { control, watch, place } of measured) {
    const subject = control.closest(SUBJECT);
    if (hasMoved(watch.place, place) || (subject && changed.has(subject))) unsettle(control, watch);
    watch.place = place;
  }
}

const controlAt = ({ target }: Event): Element | null =>
  target instanceof Element ? target.closest('button') : null;

function notePress(event: Event): void {
  const control = controlAt(event);
  const watch = control && watches.get(control);
  if (watch) watch.isPressedEarly = isSettling(control);
}

/** Enter in a form's field also arrives here, as a click of the form's button. */
function screenClick(event: Event): void {
  const control = controlAt(event);
  const watch = control && watches.get(control);
  if (!watch) return;
  review();
  if (isSettling(control) || watch.isPressedEarly) {
    event.preventDefault();
    event.stopPropagation();
  }
  watch.isPressedEarly = false;
}

function screenKey(event: KeyboardEvent): void {
  // A key that is held down would otherwise act on whatever settles under it.
  if (!event.repeat) notePress(event);
  else if (event.key === 'Enter') event.preventDefault();
}

/** Starts watching the page for whatever can move a control. Call it once. */
export function watchPage(): void {
  new MutationObserver(review).observe(document.body, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ['class', 'open'],
  });
  new ResizeObserver(() => review()).observe(document.body);
  addEventListener('scroll', () => review(), true);
  addEventListener('resize', () => review());
  document.addEventListener('visibilitychange', unsettleAll);
  addEventListener('pointerdown', notePress, true);
  addEventListener('keydown', screenKey, true);
  addEventListener('click', screenClick, true);
}

/** The `ref` of every button that acts. It takes no tap or key until it has stood still for a moment. */
export function steady(control: HTMLButtonElement): () => void {
  const watch: Watch = { place: { onScreen: '', inContent: '', contentHeight: 0 } };
  watches.set(control, watch);
  unsettle(control, watch);
  return () => {
    clearTimeout(watch.timer);
    watches.delete(control);
  };
}
