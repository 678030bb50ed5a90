// Where cards go, and the curves between them. Data flows from left to right.
import { graphlib, layout } from '@dagrejs/dagre';
import { pairOf } from './graph';
import type { Key } from './view';

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

/** The stylesheet has the same sizes. */
export const CARD = { width: 192, head: 48, row: 24, foot: 6 };

const GAPS = { nodesep: 20, edgesep: 10 };
/** Between ranks. It grows with the wires, which would otherwise merge into a rope. */
const gutterFor = (wires: number): number => Math.min(Math.max(wires + 20, 64), 160);
const LOOP = 56;

export interface Layout {
  boxes: Map<Key, Box>;
  /** For each pair of tables, where its edges pass between the cards of the ranks that lie between them. */
  lanes: Map<string, Point[]>;
}

/** Whether more neighbours in a rank stand against the order in which they were given than in it. */
function isUpsideDown(centres: Point[]): boolean {
  const votes = centres.flatMap((earlier, index) =>
    centres.slice(index + 1).map((later) => (later.x === earlier.x ? Math.sign(later.y - earlier.y) : 0)),
  );
  return votes.reduce((sum, vote) => sum + vote, 0) < 0;
}

export function layOut(heights: Map<Key, number>, pairs: { from: Key; to: Key }[], wires: number): Layout {
  const graph = new graphlib.Graph().setGraph({ rankdir: 'LR', ranksep: gutterFor(wires), ...GAPS });
  // Numbers, because the library keeps its nodes as the properties of an object.
  const ids = new Map([...heights.keys()].map((key, index) => [key, String(index)]));
  const idOf = (key: Key): string => ids.get(key) as string;
  const between = pairs.filter(({ from, to }) => from !== to);
  for (const [key, height] of heights) graph.setNode(idOf(key), { width: CARD.width, height });
  for (const { from, to } of between) graph.setEdge(idOf(from), idOf(to), {});
  layout(graph);

  // A layout and its mirror image are equally good to the library, so one more card could turn the picture over.
  const centreOf = (key: Key): Point => graph.node(idOf(key)) as Point;
  const sign = isUpsideDown([...heights.keys()].map(centreOf)) ? -1 : 1;
  const upright = ({ x, y }: Point): Point => ({ x, y: sign * y });

  const boxes = new Map<Key, Box>();
  const ranks = new Set<number>();
  for (const [key, height] of heights) {
    const { x, y } = upright(centreOf(key));
    ranks.add(Math.round(x));
    boxes.set(key, { x: x - CARD.width / 2, y: y - height / 2, width: CARD.width, height });
  }
  const lanes = between.map(({ from, to }): [string, Point[]] => {
    const { points } = graph.edge(idOf(from), idOf(to)) as { points: Point[] };
    return [
      pairOf(from, to),
      points
        .slice(1, -1)
        .filter(({ x }) => ranks.has(Math.round(x)))
        .map(upright),
    ];
  });
  return { boxes, lanes: new Map(lanes) };
}

const text = ({ x, y }: Point): string => `${x.toFixed(1)},${y.toFixed(1)}`;

function bend(from: Point, to: Point): string {
  const middle = (from.x + to.x) / 2;
  return `C${text({ x: middle, y: from.y })} ${text({ x: middle, y: to.y })} ${text(to)}`;
}

/** An SVG path, and a place on it for a badge. */
export function curve(start: Point, end: Point, lane: Point[], below: number): { path: string; badge: Point } {
  if (end.x <= start.x) {
    // Against the flow, as in a cycle: it goes round, under both cards.
    const [out, back] = [
      { x: start.x, y: below },
      { x: end.x, y: below },
    ];
    const turn = (from: Point, to: Point, by: number): string =>
      `C${text({ ...from, x: from.x + by })} ${text({ ...to, x: to.x + by })} ${text(to)}`;
    return {
      path: `M${text(start)}${turn(start, out, LOOP / 2)}L${text(back)}${turn(back, end, -LOOP / 2)}`,
      badge: { x: (start.x + end.x) / 2, y: below },
    };
  }
  let [path, at] = [`M${text(start)}`, start];
  for (const { x, y } of lane) {
    const past = { x: x + CARD.width / 2, y };
    path += `${bend(at, { x: x - CARD.width / 2, y })}L${text(past)}`;
    at = past;
  }
  return { path: path + bend(at, end), badge: { x: (at.x + end.x) / 2, y: (at.y + end.y) / 2 } };
}

export function boundsOf(boxes: Box[]): Box {
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
  const right = Math.max(...boxes.map((box) => box.x + box.width));
  const bottom = Math.max(...boxes.map((box) => box.y + box.height));
  return { x, y, width: right - x, height: bottom - y };
}
