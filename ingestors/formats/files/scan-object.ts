// Finds where a JSON object ends by counting brackets, so that its text can be passed on untouched. Whether that text
// is valid JSON is left to JSON.parse.

export type Scan = { end: number; trailingCommas: number[] } | 'unfinished' | 'too deep';

export const MAX_DEPTH = 1000;
const [LINE_FEED, CARRIAGE_RETURN, SPACE, QUOTE, COMMA, COLON, BACKSLASH] = [10, 13, 32, 34, 44, 58, 92];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [91, 93, 123, 125];
const BEFORE_A_VALUE: unknown[] = [COLON, COMMA, OPEN_ARRAY];

/** Ends early where the text cannot be one object, so that a cut-off record does not swallow the rest of the file. */
export function scanObject(bytes: Buffer, start: number): Scan {
  const trailingCommas: number[] = [];
  for (let at = start + 1, previous = start, depth = 1, inString = false; at < bytes.length; at++) {
    const byte = bytes[at] as number;
    if (byte <= SPACE) {
      if (inString && (byte === LINE_FEED || byte === CARRIAGE_RETURN)) return { end: at, trailingCommas };
      continue;
    }
    if (byte === QUOTE) inString = !inString;
    else if (inString) at += byte === BACKSLASH ? 1 : 0;
    else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
      if (!BEFORE_A_VALUE.includes(bytes[previous])) return { end: at + 1, trailingCommas };
      if (++depth > MAX_DEPTH) return 'too deep';
    } else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) {
      if (bytes[previous] === COMMA) trailingCommas.push(previous);
      if (--depth === 0) return { end: at + 1, trailingCommas };
    }
    previous = at;
  }
  return 'unfinished';
}
