// Most of an event is facets that last night's had too. Those are recognised by their text, and never parsed.
import { randomUUID } from 'node:crypto';
import { getOrAdd } from '../../../src/base/collections.js';
import { InvalidInput } from '../../../src/base/errors.js';
import { isObject, parseJson } from '../../../src/base/json.js';
import { facetSpans } from './cut-facets.js';
import { SentFacet } from './facet-cache.js';

/** Stands where a facet was cut out, followed by its index. No sender can guess it. */
const PLACEHOLDER = randomUUID();

/** Puts the facets back where `readEvent` expects facets. Returns how many it found a place for. */
function restore(event: unknown, facets: readonly SentFacet[]): number {
  if (!isObject(event) || !event.job) return 0;
  const datasets = [event.inputs, event.outputs].flatMap((list): unknown[] => (Array.isArray(list) ? list : []));
  let restored = 0;
  for (const holder of [event.run, event.job, ...datasets]) {
    if (!isObject(holder) || !isObject(holder.facets)) continue;
    for (const [key, value] of Object.entries(holder.facets)) {
      if (typeof value !== 'string' || !value.startsWith(PLACEHOLDER)) continue;
      holder.facets[key] = facets[Number(value.slice(PLACEHOLDER.length))];
      restored += 1;
    }
  }
  return restored;
}

function parseAroundFacets(text: string): unknown {
  const distinct = new Map<string, SentFacet>();
  const facets: SentFacet[] = [];
  let [rest, copied] = ['', 0];
  for (const [start, end] of facetSpans(text)) {
    rest += `${text.slice(copied, start)}"${PLACEHOLDER}${facets.length}"`;
    copied = end;
    const facet = new SentFacet(text.slice(start, end));
    facets.push(getOrAdd(distinct, facet.id, () => facet));
  }
  const body = parseJson(rest + text.slice(copied));
  const events: unknown[] = Array.isArray(body) ? body : [body];
  if (events.reduce((sum: number, event) => sum + restore(event, facets), 0) < facets.length) return undefined;
  for (const facet of distinct.values()) facet.check();
  return body;
}

/** One event or a list of them, for `readEvent`. Whatever is unusual is left to the plain parser, and so are errors. */
export function parseEvents(text: string): unknown {
  try {
    return parseAroundFacets(text) ?? parseJson(text);
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
    return parseJson(text);
  }
}
