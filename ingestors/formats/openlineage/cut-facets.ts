// Finds facets in JSON text without parsing it. The text may be invalid, so `parse-events.ts` checks what it found.
import { closingQuote } from '../../../src/base/json.js';
import { LIMITS } from '../../../src/base/limits.js';

const [QUOTE, OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST] = [34, 123, 125, 91, 93];
const FACETS = '"facets"';
/** A shorter facet is quicker to parse than to cut out. */
const SHORTEST = 200;

export type Span = [start: number, end: number];

/** The objects that are members of an outermost object called `facets`. Nothing if the text nests too deeply. */
export function facetSpans(text: string): Span[] {
  const spans: Span[] = [];
  let [depth, facetsDepth, start, lastString] = [0, -1, 0, 0];
  for (let index = 0; index < text.length; index += 1) {
    const code = text.charCodeAt(index);
    if (code === QUOTE) {
      lastString = index;
      index = closingQuote(text, index);
    } else if (code === OPEN_OBJECT || code === OPEN_LIST) {
      if (depth === facetsDepth) start = index;
      depth += 1;
      if (depth > LIMITS.jsonDepth) return [];
      if (facetsDepth < 0 && code === OPEN_OBJECT && text.startsWith(FACETS, lastString)) facetsDepth = depth;
    } else if (code === CLOSE_OBJECT || code === CLOSE_LIST) {
      if (depth === facetsDepth) facetsDepth = -1;
      depth -= 1;
      if (depth === facetsDepth && code === CLOSE_OBJECT && index - start > SHORTEST) spans.push([start, index + 1]);
    }
  }
  return spans;
}
