/** What takes an erased text's place. It holds the erasure's position, so that names which two erasures touch stay apart. */
export function markOf(position: number): string {
  return `[erased ${position}]`;
}

/** The position in the newest mark that a text has, or 0. */
export function lastMarkIn(text: string): number {
  const positions = [...text.matchAll(/\[erased (\d{1,15})\]/g)].map(([, position]) => Number(position));
  return positions.reduce((last, position) => Math.max(last, position), 0);
}
