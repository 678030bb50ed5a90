import { isObject, type JsonObject } from '../../../src/base/json.js';

/** The facets that Marquez reads into classes of its own. It passes any other through. */
const MODELLED = new Set(
  `nominalTime parent documentation sourceCodeLocation sql jobType
  schema lifecycleStateChange dataSource columnLineage symlinks`.split(/\s+/),
);
const FACET_MAPS = new Set(['facets', 'inputFacets', 'outputFacets']);

function withoutNulls(value: unknown, isFacetMap: boolean): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, false));
  if (!isObject(value)) return value;
  const members = Object.entries(value).filter(([, member]) => member !== null);
  return Object.fromEntries(
    members.map(([key, member]) => [
      key,
      isFacetMap && !MODELLED.has(key) ? member : withoutNulls(member, FACET_MAPS.has(key)),
    ]),
  );
}

/** Marquez's API writes a null for each member of its classes that the producer left out. This takes them out again. */
export function asSent(value: JsonObject): JsonObject {
  return withoutNulls(value, false) as JsonObject;
}
