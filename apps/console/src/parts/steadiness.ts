// A button that has just appeared, moved or changed its subject is held: it ignores taps and keys for a moment.
// Otherwise a tap that was meant for one request could approve another that slid into its place.

/** Longer than it takes a person to notice a change, and to hold back a finger that is already on its way. */
const HOLD_TIME = 700;

/** What a control acts on. When its content changes, the control is held like a new one. */
const SUBJECT = 'dialog, article, tr, [role=group]';

interface Place {
  onScreen: number[];
  inContent: number[];
  contentHeight: number;
}

interface Watch {
  place: Place;
  timer?: ReturnType<typeof setTimeout>;
  /** It was held when the latest tap began. */
  wasHeld?: boolean;
}

const watches = new Map<Element, Watch>();
/** The control on which the latest tap began. */
let pressed: Element | null = null;
/** The form that the person has filled in since their last click. */
let edited: Element | null = null;

function placeOf(control: Element): Place {
  const { x, y, width, height } = control.getBoundingClientRect();
  const { scrollLeft, scrollTop, scrollHeight } = control.closest('dialog') ?? document.documentElement;
  return {
    onScreen: [x, y, width, height],
    inContent: [x + scrollLeft, y + scrollTop, width, height],
    contentHeight: scrollHeight,
  };
}

/** Scrolling leaves errors of a fraction of a pixel. */
const differ = (from: number[], to: number[]): boolean =>
  to.some((value, index) => Math.abs(value - (from[index] ?? Infinity)) >= 1);

/** A person's own scrolling changes only the place on the screen. A page that shrinks can scroll by itself. */
const hasMoved = (from: Place, to: Place): boolean =>
  differ(from.onScreen, to.onScreen) &&
  (differ(from.inContent, to.inContent) || from.contentHeight !== to.contentHeight);

const isHeld = (control: Element): boolean => control.ariaDisabled === 'true';

/** `aria-disabled`, because `disabled` would take the keyboard's focus away. */
function hold(control: Element, watch: Watch): void {
  clearTimeout(watch.timer);
  control.ariaDisabled = 'true';
  watch.timer = setTimeout(() => (control.ariaDisabled = null), HOLD_TIME);
}

/** For when the console itself scrolls, or uncovers the page. */
export function holdAll(): void {
  for (const [control, watch] of watches) hold(control, watch);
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
    if (hasMoved(watch.place, place) || (subject && changed.has(subject))) hold(control, watch);
    watch.place = place;
  }
}

const around = ({ target }: Event, selector: string): Element | null =>
  target instanceof Element ? target.closest(selector) : null;

function notePress(event: Event): void {
  review();
  pressed = around(event, 'button');
  for (const [control, watch] of watches) watch.wasHeld = isHeld(control);
}

/** A tap is judged by when it began, however late it ends. */
const isEarlyTap = (control: Element, { wasHeld = false }: Watch): boolean =>
  wasHeld || (isHeld(control) && control !== pressed);

/** Someone who has just filled a form in has seen it. */
const isEarlyKey = (control: Element): boolean => isHeld(control) && !edited?.contains(control);

/** A key arrives here too, as a click with no count. So does Enter in a field, as a click of its form's button. */
function screenClick(event: MouseEvent): void {
  const control = around(event, 'button');
  const watch = control && watches.get(control);
  if (!watch) return;
  review();
  if (event.detail > 0 ? isEarlyTap(control, watch) : isEarlyKey(control)) {
    event.preventDefault();
    event.stopPropagation();
  }
  edited = null;
}

/** A key that is held down would otherwise act on whatever comes to have the focus. Space acts when it is let go. */
function screenKey(event: KeyboardEvent): void {
  const control = around(event, 'button');
  if (event.key === 'Enter' && event.repeat) event.preventDefault();
  if (event.key === ' ' && control && (event.repeat || isEarlyKey(control))) event.preventDefault();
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
  document.addEventListener('visibilitychange', holdAll);
  addEventListener('pointerdown', notePress, true);
  addEventListener('input', (event) => (edited = around(event, 'form')), true);
  addEventListener('keydown', screenKey, true);
  addEventListener('click', screenClick, true);
}

/** The `ref` of every button that acts. It takes no tap or key until it has stood still for a moment. */
export function steady(control: HTMLButtonElement): () => void {
  const watch: Watch = { place: { onScreen: [], inContent: [], contentHeight: 0 } };
  watches.set(control, watch);
  hold(control, watch);
  return () => {
    clearTimeout(watch.timer);
    watches.delete(control);
  };
}
