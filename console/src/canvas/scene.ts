// Reads all that one view of the canvas needs. Each part is cached, so a click asks only for what it adds.
import {
  ColumnPathDocument,
  type EdgeTraitsFragment,
  OpenTableDocument,
  type RowFragment,
  TableGraphDocument,
} from '../api/generated';
import { read } from '../api/queries';
import { Graph, Links, nearest, PER_RANK, preferring } from './graph';
import { type Key, keyOf, nameOf, type View } from './view';

export type ColumnEdge = EdgeTraitsFragment & { from: { id: string }; to: { id: string } };

/** All that the selected column is made from, and all that is made from it. */
export interface Path {
  start: { id: string; table: Key };
  rows: Map<Key, RowFragment[]>;
  edges: ColumnEdge[];
  links: Links;
  isCut: boolean;
}

export interface OpenTable {
  rows: RowFragment[];
  edges: ColumnEdge[];
}

export interface Scene {
  view: View;
  graph: Graph;
  shown: Set<Key>;
  path: Path | undefined;
  open: Map<Key, OpenTable>;
}

export const MOST_LIT = 1000;
const MOST_AROUND = 200;
const PATH_DEPTH = 10;

async function readPath({ selected, asOf, environment }: View): Promise<Path | undefined> {
  if (!selected) return undefined;
  const { namespace, name: dataset } = nameOf(selected.table);
  const of = { namespace, dataset, name: selected.column };
  const { lineage } = await read(ColumnPathDocument, { of, limit: MOST_LIT, asOf, environment });
  const columns = new Map<string, { id: string; table: Key; direction: string | null }>();
  const rows = new Map<Key, RowFragment[]>();
  for (const { asset, direction } of lineage?.nodes ?? []) {
    if (asset.__typename !== 'Column') continue;
    const table = keyOf(asset.dataset);
    columns.set(asset.id, { id: asset.id, table, direction });
    rows.set(table, [...(rows.get(table) ?? []), asset]);
  }
  const start = [...columns.values()].find(({ direction }) => direction === null);
  if (!lineage || !start) return undefined;

  const links = new Links();
  const edges: ColumnEdge[] = [];
  for (const edge of lineage.edges) {
    const [from, to] = [columns.get(edge.from.id), columns.get(edge.to.id)];
    // An edge from one side straight to the other passes the column by.
    if (!from || !to || (from.direction === 'UPSTREAM' && to.direction === 'DOWNSTREAM')) continue;
    links.add(from.table, to.table);
    edges.push(edge);
  }
  return { start, rows, edges, links, isCut: lineage.truncated };
}

async function readOpenTable(key: Key, asOf: string | undefined): Promise<[Key, OpenTable]> {
  const { dataset, lineage } = await read(OpenTableDocument, { ...nameOf(key), asOf });
  return [
    key,
    { rows: dataset?.columns.nodes ?? [], edges: lineage?.edges.flatMap(({ columnEdges }) => columnEdges) ?? [] },
  ];
}

/** Null if the table was not known at the view's time. */
export async function readScene(view: View): Promise<Scene | null> {
  const { asOf, depth, environment } = view;
  const [{ lineage: around }, path] = await Promise.all([
    read(TableGraphDocument, { of: nameOf(view.focus), depth, limit: MOST_AROUND, asOf, environment }),
    readPath(view),
  ]);
  if (!around) return null;
  const graph = new Graph();
  graph.add(around);
  const atFirst = new Set(graph.tables.keys());

  async function readNeighbours(key: Key): Promise<void> {
    const { up = 0, down = 0 } = graph.tables.get(key)?.degree ?? {};
    const limit = Math.max(up + down, MOST_AROUND);
    const { lineage } = await read(TableGraphDocument, { of: nameOf(key), depth: 1, limit, asOf, environment });
    if (lineage) graph.add(lineage);
  }

  const context = nearest(view.focus, graph.links, depth);
  const lit = path ? nearest(path.start.table, path.links, PATH_DEPTH, context) : [];
  const shown = new Set([...(path && view.isPathOnly ? [] : context), ...lit]);
  for (const { side, table } of view.expansions) {
    if (!shown.has(table)) continue;
    await readNeighbours(table);
    const hidden = graph.links.of(table, side).filter((key) => !shown.has(key));
    for (const key of preferring(hidden, (one) => path?.rows.has(one) ?? false).slice(0, PER_RANK)) shown.add(key);
  }

  // The first answer has every edge among its own tables. Any other table must bring its edges with it.
  const [open] = await Promise.all([
    Promise.all(view.open.filter((key) => shown.has(key)).map((key) => readOpenTable(key, asOf))),
    Promise.all([...shown].filter((key) => !atFirst.has(key)).map(readNeighbours)),
  ]);
  return { view, graph, shown, path, open: new Map(open) };
}
