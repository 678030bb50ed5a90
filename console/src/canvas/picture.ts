// Turns a scene into cards and wires with coordinates. The screen and the SVG file both draw this.
import type { EdgeTraitsFragment, RowFragment } from '../api/generated';
import { isVocabulary } from '../labels/colours';
import { computationOf, describeEdge, type EdgeKind, kindOf } from './edge-kinds';
import { pairOf, type Table } from './graph';
import { type Box, CARD, curve, layOut, type Point } from './layout';
import type { ColumnEdge, Scene } from './scene';
import type { Key, Side, View } from './view';

export interface Row {
  id: string;
  name: string;
  type: string | null;
  tags: string[];
  possibleTags: string[];
  isLit: boolean;
  isSelected: boolean;
}

export interface Card {
  table: Table;
  box: Box;
  tags: string[];
  possibleTags: string[];
  rows: Row[];
  /** The columns that an open table leaves out. */
  moreRows: number;
  hidden: Record<Side, number>;
  isOpen: boolean;
  isFocus: boolean;
  isDim: boolean;
}

export interface Wire {
  id: string;
  path: string;
  badge: Point;
  end: Point;
  kind: EdgeKind;
  isParsed: boolean;
  emphasis: 'lit' | 'plain' | 'dim';
  /** A tag that both of its columns have. */
  tag: string | undefined;
  title: string;
}

export interface Picture {
  view: View;
  cards: Card[];
  wires: Wire[];
}

/** Where a wire meets a card. */
interface Port {
  table: Key;
  offset: number;
  name: string;
  tags: string[];
}

interface Connection {
  from: Port;
  to: Port;
  edges: EdgeTraitsFragment[];
  isLit: boolean;
}

type Content = Omit<Card, 'box'>;

const ROWS_AT_FIRST = 30;
/** Where several jobs state one edge, it is drawn as the first of these that any of them is. */
const PRECEDENCE: EdgeKind[] = ['blind', 'direct', 'masked', 'indirect'];

const coloured = (tags: { name: string }[]): string[] =>
  tags.map(({ name }) => name).filter((name) => !isVocabulary(name));

function contentOf(table: Table, { view, graph, shown, path, open }: Scene): Content {
  const { key } = table;
  const lit = path?.rows.get(key) ?? [];
  const litIds = new Set(lit.map(({ id }) => id));
  const columns = open.get(key)?.rows ?? [];
  const listed = columns.filter(({ id }, index) => index < ROWS_AT_FIRST || litIds.has(id) || view.full.includes(key));
  // A removed column can still be on the path, and its table no longer lists it.
  const rows = new Map<string, RowFragment>([...listed, ...lit].map((row) => [row.id, row]));
  const hidden = (side: Side): number =>
    table.degree[side] - graph.links.of(key, side).filter((one) => shown.has(one)).length;
  return {
    table,
    tags: coloured(table.tags),
    possibleTags: coloured(table.possibleTags),
    rows: [...rows.values()].map((row) => ({
      ...row,
      tags: coloured(row.tags),
      possibleTags: coloured(row.possibleTags),
      isLit: litIds.has(row.id),
      isSelected: row.id === path?.start.id,
    })),
    moreRows: columns.length - listed.length,
    hidden: { up: hidden('up'), down: hidden('down') },
    isOpen: open.has(key),
    isFocus: key === view.focus,
    // Past the end of a path that was cut, nothing is known to be off it.
    isDim: path !== undefined && !path.isCut && lit.length === 0,
  };
}

function heightOf({ rows, moreRows, isOpen }: Content): number {
  const lines = rows.length + Number(moreRows > 0 || (isOpen && rows.length === 0));
  return CARD.head + (lines > 0 ? lines * CARD.row + CARD.foot : 0);
}

function columnConnections(contents: Content[], { path, open }: Scene): Connection[] {
  const ports = new Map(
    contents.flatMap(({ table, rows }) =>
      rows.map(({ id, name, tags }, index): [string, Port] => [
        id,
        { table: table.key, offset: CARD.head + (index + 0.5) * CARD.row, name: `${table.name}.${name}`, tags },
      ]),
    ),
  );
  const connections = new Map<string, Connection>();
  function connect(edge: ColumnEdge, isLit: boolean): void {
    const [from, to] = [ports.get(edge.from.id), ports.get(edge.to.id)];
    if (!from || !to || !(isLit || open.has(from.table))) return;
    const pair = pairOf(edge.from.id, edge.to.id);
    const connection = connections.get(pair) ?? { from, to, edges: [], isLit };
    connections.set(pair, connection);
    connection.edges.push(edge);
  }
  for (const edge of path?.edges ?? []) connect(edge, true);
  for (const { edges } of open.values()) for (const edge of edges) connect(edge, false);
  return [...connections.values()];
}

/** Two tables are joined as wholes unless their columns are. A blind edge always shows, since no column edge stands for it. */
function tableConnections({ graph, shown }: Scene, ofColumns: Connection[]): Connection[] {
  const detailed = new Set(ofColumns.map(({ from, to }) => pairOf(from.table, to.table)));
  const port = (table: Key): Port => ({
    table,
    offset: CARD.head / 2,
    name: graph.tables.get(table)?.name ?? '',
    tags: [],
  });
  return [...graph.flows]
    .filter(([, { from, to }]) => shown.has(from) && shown.has(to))
    .filter(([pair, { edges }]) => !detailed.has(pair) || edges.some(({ blind }) => blind))
    .map(([, { from, to, edges }]) => ({ from: port(from), to: port(to), edges, isLit: false }));
}

export function pictureOf(scene: Scene): Picture {
  const { view, graph, shown, path } = scene;
  const contents = [...shown].sort().flatMap((key) => {
    const table = graph.tables.get(key);
    return table ? contentOf(table, scene) : [];
  });
  const ofColumns = columnConnections(contents, scene);
  const connections = [...tableConnections(scene, ofColumns), ...ofColumns];
  // In a fixed order, so that opening a table does not shuffle the others.
  const pairs = new Map(
    connections.map(({ from, to }) => [pairOf(from.table, to.table), { from: from.table, to: to.table }]),
  );
  const { boxes, lanes } = layOut(
    new Map(contents.map((content) => [content.table.key, heightOf(content)])),
    [...pairs].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, pair]) => pair),
    ofColumns.length,
  );
  const boxOf = (key: Key): Box => boxes.get(key) as Box;

  const wires = connections.map(({ from, to, edges, isLit }): Wire => {
    const [source, target] = [boxOf(from.table), boxOf(to.table)];
    const start = { x: source.x + source.width, y: source.y + from.offset };
    const end = { x: target.x, y: target.y + to.offset };
    const below = Math.max(source.y + source.height, target.y + target.height) + 9;
    const kind = PRECEDENCE.find((one) => edges.some((edge) => kindOf(edge) === one)) ?? 'direct';
    const mayCarryPath = kind === 'blind' && path?.rows.has(from.table);
    return {
      id: JSON.stringify([from.table, from.offset, to.table, to.offset]),
      ...curve(start, end, lanes.get(pairOf(from.table, to.table)) ?? [], below),
      end,
      kind,
      isParsed: edges.some(({ parsed }) => parsed),
      emphasis: isLit ? 'lit' : path && !path.isCut && !mayCarryPath ? 'dim' : 'plain',
      tag: kind === 'direct' ? from.tags.find((tag) => to.tags.includes(tag)) : undefined,
      title: [
        `${from.name} → ${to.name}`,
        ...new Set(edges.flatMap((edge) => [describeEdge(edge), computationOf(edge) ?? []].flat())),
      ].join('\n'),
    };
  });

  return {
    view,
    // This is the order of the Tab key.
    cards: contents
      .map((content) => ({ ...content, box: boxOf(content.table.key) }))
      .sort((a, b) => a.box.x - b.box.x || a.box.y - b.box.y),
    wires: wires.sort((a, b) => Number(a.emphasis === 'lit') - Number(b.emphasis === 'lit')),
  };
}

export function tagsIn({ cards }: Picture): string[] {
  return [...new Set(cards.flatMap(({ tags, possibleTags }) => [...tags, ...possibleTags]))].sort();
}
