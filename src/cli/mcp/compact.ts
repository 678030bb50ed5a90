// Text for a model's context: no padding, and of a bounded size.
const MOST_CHARACTERS = 16_000;
const LONGEST_LINE = 500;

function shorten(line: string): string {
  // The spaces of an indent, and those between the rails of a tree, have a meaning.
  const text = line.replace(/(?<=[^\s│]) {3,}/g, '  ');
  return text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE).toWellFormed()}… [line cut]` : text;
}

function cut(lines: readonly string[], room: number): string[] {
  let used = 0;
  const kept = lines.filter((line) => (used += line.length + 1) <= room);
  const left = lines.length - kept.length;
  return left > 0 ? [...kept, `[Cut: ${left.toLocaleString('en')} more lines. Ask a narrower question.]`] : kept;
}

/** The longest paragraphs are cut first, so that a count or a verdict at the end is kept. */
export function compact(lines: readonly string[]): string {
  const paragraphs = lines.map(shorten).join('\n').split('\n\n');
  const sizes = paragraphs.map(({ length }) => length + 1).sort((a, b) => a - b);
  let [room, share] = [MOST_CHARACTERS, Number.POSITIVE_INFINITY];
  for (const [index, size] of sizes.entries()) {
    if (size * (sizes.length - index) > room) {
      share = room / (sizes.length - index);
      break;
    }
    room -= size;
  }
  return paragraphs.map((paragraph) => cut(paragraph.split('\n'), share).join('\n')).join('\n\n');
}
