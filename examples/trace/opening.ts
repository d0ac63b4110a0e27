// A log's layout is judged by most of its opening lines, so that no one odd line decides it.

/** How many lines are looked at. */
export const OPENING = 100;

/** The first lines that are not blank, trimmed. */
export function openingOf(lines: string[]): string[] {
  const opening = [];
  for (const line of lines) if (line.trim() && opening.push(line.trim()) === OPENING) break;
  return opening;
}

/** Whether more than half of `items` pass `test`. */
export function most<Item>(items: Item[], test: (item: Item) => boolean): boolean {
  return items.filter(test).length > items.length / 2;
}
