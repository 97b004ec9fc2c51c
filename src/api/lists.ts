/** The first few items of a message's list, then how many more there are. */
export function capped<T>(items: readonly T[], limit: number, text: (item: T) => string = String): string[] {
  const more = items.length - limit;
  return more > 1 ? [...items.slice(0, limit).map(text), `and ${more} more`] : items.map(text);
}
