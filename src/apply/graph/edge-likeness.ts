// Compares edges apart from their ends. The types make both lists below name every field of an edge.
import { sameItems } from '../../base/collections.js';
import type { Whole } from '../../base/objects.js';
import { sameTransformations } from '../../model/facts/stated-lineage.js';
import type { Edge, EdgeDetail } from '../../model/graph/state.js';

export function sharedDetail(edge: Edge): EdgeDetail {
  const { job, carries, transformations, blind, assumed, doubt, parsed, declaration, renamedBy } = edge;
  const scopes = sameItems(edge.scopes, [job]) ? undefined : edge.scopes;
  const detail = { carries, transformations, blind, assumed, doubt, parsed, declaration, scopes, renamedBy };
  return detail satisfies Whole<EdgeDetail>;
}

const COMPARISONS = Object.values({
  type: (a, b) => a.type === b.type,
  carries: (a, b) => a.carries === b.carries,
  transformations: (a, b) => sameTransformations(a.transformations, b.transformations),
  since: (a, b) => a.since === b.since,
  until: (a, b) => a.until === b.until,
  firstSince: (a, b) => a.firstSince === b.firstSince,
  job: (a, b) => a.job === b.job,
  blind: (a, b) => a.blind === b.blind,
  assumed: (a, b) => a.assumed === b.assumed,
  doubt: (a, b) => a.doubt === b.doubt,
  parsed: (a, b) => a.parsed === b.parsed,
  declaration: (a, b) => a.declaration === b.declaration,
  renamedBy: (a, b) => a.renamedBy === b.renamedBy,
  scopes: (a, b) => sameItems(a.scopes, b.scopes),
} satisfies Record<Exclude<keyof Edge, 'from' | 'to'>, (a: Edge, b: Edge) => boolean>);

export function differsOnlyInEnds(a: Edge, b: Edge): boolean {
  return COMPARISONS.every((agree) => agree(a, b));
}
