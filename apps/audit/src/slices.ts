/** The items in order, in slices of at most this size. An item that is larger is a slice of its own. */
export function slicesOf<Item>(items: Item[], sizeOf: (item: Item) => number, most: number): Item[][] {
  const slices: Item[][] = [];
  let size = Infinity;
  for (const item of items) {
    const own = sizeOf(item);
    if (size + own > most) {
      slices.push([]);
      size = 0;
    }
    slices.at(-1)?.push(item);
    size += own;
  }
  return slices;
}
