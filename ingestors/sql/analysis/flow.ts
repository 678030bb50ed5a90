// A flow says which columns a value comes from, and in what ways, such as by a copy or an aggregate.
import type { Name, Transformation } from '../../../src/model/facts/reports.js';

/** A source column, or a whole table if there is no `field`. Each has one object, so that it can key a map. */
export interface Origin {
  table?: Name;
  field?: string;
}

/** Maps each origin to its marks, which are the bits below. */
export type Flow = ReadonlyMap<Origin, number>;

export const IDENTITY = 1;
export const TRANSFORMATION = 2;
export const AGGREGATION = 4;
export const HASH = 8;
export const COUNT = 16;
export const CONDITIONAL = 32;
export const WINDOW = 64;
export const JOIN = 128;
export const FILTER = 256;
export const GROUP_BY = 512;
export const SORT = 1024;
/** Marks for a whole table: it is read; unknown columns of it may flow; unknown columns of it may decide the rows. */
export const READ = 2048;
export const BLIND = 4096;
export const BLIND_KEY = 8192;

const DIRECT = IDENTITY | TRANSFORMATION | AGGREGATION | HASH | COUNT;

const KEYS = JOIN | FILTER | GROUP_BY | SORT;

const MEANINGS: [mark: number, type: string, subtype: string, masking: boolean][] = [
  [IDENTITY, 'DIRECT', 'IDENTITY', false],
  [TRANSFORMATION, 'DIRECT', 'TRANSFORMATION', false],
  [HASH, 'DIRECT', 'TRANSFORMATION', true],
  [AGGREGATION, 'DIRECT', 'AGGREGATION', false],
  [COUNT, 'DIRECT', 'AGGREGATION', true],
  [CONDITIONAL, 'INDIRECT', 'CONDITIONAL', false],
  [WINDOW, 'INDIRECT', 'WINDOW', false],
  [JOIN, 'INDIRECT', 'JOIN', false],
  [FILTER, 'INDIRECT', 'FILTER', false],
  [GROUP_BY, 'INDIRECT', 'GROUP_BY', false],
  [SORT, 'INDIRECT', 'SORT', false],
];

export const NOTHING: Flow = new Map();

/** An unknown origin, which may be any table that the statement reads. */
export const ANY_TABLE: Origin = {};
export const OPAQUE: Flow = new Map([[ANY_TABLE, BLIND]]);

export function transformationsOf(marks: number): Omit<Transformation, 'description'>[] {
  return MEANINGS.filter(([mark]) => marks & mark).map(([, type, subtype, masking]) => ({ type, subtype, masking }));
}

export function merge(flows: readonly Flow[]): Flow {
  let first = NOTHING;
  let merged: Map<Origin, number> | undefined;
  for (const flow of flows) {
    if (first.size === 0) first = flow;
    if (flow === first || flow.size === 0) continue;
    merged ??= new Map(first);
    for (const [origin, marks] of flow) merged.set(origin, marks | (merged.get(origin) ?? 0));
  }
  return merged ?? first;
}

/** Chains two operations. Aggregation and masking are never undone, and an indirect use replaces all earlier marks. */
function compose(inner: number, outer: number): number {
  if (!(outer & DIRECT)) return outer;
  let marks = inner & ~DIRECT;
  for (const mark of [IDENTITY, TRANSFORMATION, AGGREGATION, HASH, COUNT]) {
    if (!(inner & mark)) continue;
    const both = mark | outer;
    const masked = both & (HASH | COUNT);
    if (both & (AGGREGATION | COUNT)) marks |= masked ? COUNT : AGGREGATION;
    else marks |= masked ? HASH : TRANSFORMATION;
  }
  return marks;
}

/** The flow after one more operation. */
export function through(flow: Flow, mark: number): Flow {
  if (flow.size === 0) return flow;
  const result = new Map<Origin, number>();
  for (const [origin, marks] of flow) {
    if (origin.field !== undefined) result.set(origin, compose(marks, mark));
    else result.set(origin, marks & BLIND && mark & KEYS ? (marks & ~BLIND) | BLIND_KEY : marks);
  }
  return result;
}

/** Splits the row flow of a nested query into the blind tables that may reach its columns (`values`) and the rest. */
export function splitRows(rows: Flow): { values: Flow; keys: Flow } {
  let values = NOTHING;
  for (const [origin, marks] of rows) if (marks & BLIND) values = merge([values, new Map([[origin, BLIND]])]);
  if (values.size === 0) return { values, keys: rows };
  return {
    values,
    keys: new Map([...rows].map(([origin, marks]) => [origin, marks & BLIND ? READ | BLIND_KEY : marks])),
  };
}

export function sameFlow(a: Flow, b: Flow): boolean {
  return a.size === b.size && [...a].every(([origin, marks]) => b.get(origin) === marks);
}

const tableOrigins = new WeakMap<Name, Origin>();

export function markTable(table: Name, mark: number): Flow {
  const origin = tableOrigins.get(table) ?? { table };
  tableOrigins.set(table, origin);
  return new Map([[origin, mark]]);
}

/** Reduces flows to blind marks on their tables, for when the columns involved are not known. */
export function blindTo(flows: readonly Flow[]): Flow {
  const tables = new Set([...merge(flows).keys()].map(({ table }) => table));
  return merge([...tables].map((table) => (table ? markTable(table, BLIND) : OPAQUE)));
}

/** Marks the flows' tables as read with no effect. Otherwise a run that lists one as input would get a blind edge. */
export function onlyRead(flows: readonly Flow[]): Flow {
  const tables = new Set(flows.flatMap((flow) => [...flow.keys()].map(({ table }) => table)));
  return merge([...tables].map((table) => (table ? markTable(table, READ) : NOTHING)));
}
