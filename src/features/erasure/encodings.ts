// Finds a text behind JSON's escapes and a URL's percent signs, however they are mixed and nested.
import { isUtf8 } from 'node:buffer';

export type TextRange = [start: number, end: number];

export type Search = { texts: string[]; encoded: string };

interface Encoding {
  /** Matches one escape, which stands for a character or for half of a surrogate pair. */
  escapes: RegExp;
  decode(escape: string): string;
}

const TAIL = String.raw`%[89ab][\da-f]`;
const ENCODINGS: Encoding[] = [
  { escapes: /\\(?:u[\dA-Fa-f]{4}|["\\/bfnrt])/g, decode: (escape) => JSON.parse(`"${escape}"`) as string },
  // These are the escapes with which Python and JavaScript print a character.
  {
    escapes: /\\(?:x[\dA-Fa-f]{2}|U000[\dA-Fa-f]{5}|u\{[\dA-Fa-f]{1,5}\})/g,
    decode: (escape) => String.fromCodePoint(Number.parseInt(escape.replace(/^\\.\{?/, ''), 16)),
  },
  {
    escapes: new RegExp(
      String.raw`%[cd][\da-f]${TAIL}|%e[\da-f](?:${TAIL}){2}|%f[0-4](?:${TAIL}){3}|%[\da-f]{2}`,
      'gi',
    ),
    decode(escape) {
      const bytes = Buffer.from(escape.replaceAll('%', ''), 'hex');
      return bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');
    },
  },
];
/** How often a text may have been encoded, as when JSON is put in a string of other JSON. */
const DEEPEST = 8;

/** Returns a function that maps an offset in the decoded text to the offset in the source. */
function offsetsIn(source: string, encoding: Encoding): (place: number) => number {
  const places = new Uint32Array(source.length + 1);
  let [read, written] = [0, 0];
  const copyUpTo = (end: number): void => {
    while (read < end) places[written++] = read++;
  };
  for (const { 0: escape, index } of source.matchAll(encoding.escapes)) {
    copyUpTo(index);
    const { length } = encoding.decode(escape);
    places.fill(index, written, written + length);
    [read, written] = [index + escape.length, written + length];
  }
  copyUpTo(source.length + 1);
  return (place) => places[place] as number;
}

/** Finds where a global pattern matches the source, either as it is or once decoded. The ranges may overlap. */
export function rangesIn(
  source: string,
  pattern: RegExp,
  seen: Set<string> = new Set(),
  depth: number = 0,
): TextRange[] {
  const ranges = [...source.matchAll(pattern)].map(({ 0: found, index }): TextRange => [index, index + found.length]);
  if (depth === DEEPEST || !/[\\%]/.test(source)) return ranges;
  seen.add(source);
  const encoded = ENCODINGS.flatMap((encoding) => {
    const meant = source.replace(encoding.escapes, (escape) => encoding.decode(escape));
    const found = seen.has(meant) ? [] : rangesIn(meant, pattern, seen, depth + 1);
    if (found.length === 0) return [];
    const at = offsetsIn(source, encoding);
    return found.map(([start, end]): TextRange => [at(start), at(end)]);
  });
  return [...ranges, ...encoded];
}

/**
 * The parameters of the Cypher searches. Cypher cannot decode, so it finds too much: whatever has one of the texts once
 * backslashes and plus signs are ignored, and whatever has a character in hexadecimal.
 */
export function searchFor(texts: readonly string[]): Search {
  const spellings = texts.flatMap((text) => [text, JSON.stringify(text).slice(1, -1)]);
  return {
    texts: [...new Set(spellings.map((text) => text.replaceAll('\\', '').replaceAll('+', ' ')))],
    encoded: String.raw`(?s).*(?:%[0-9a-f]{2}|\\u[0-9a-f]{4}|\\x[0-9a-f]{2}|\\u\{).*`,
  };
}
