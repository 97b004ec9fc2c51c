/** The first few items of a message's list, then how many more there are. */
export function capped(items: readonly string[], limit: number): readonly string[] {
  const more = items.length - limit;
  return more > 1 ? [...items.slice(0, limit), `and ${more} more`] : items;
}
