// A proof's paths as SVG. Columns are drawn where the proof is about few enough of them, and datasets otherwise.
import { Graph, layout } from '@dagrejs/dagre';
import { getOrAdd, groupBy, unique } from '../../../base/collections.js';
import { html, type Markup } from '../../../base/documents/html.js';
import type { ProofEdge } from '../../../verifier/format.js';
import type { ProofIndex } from './words.js';

interface Coordinates {
  x: number;
  y: number;
}

interface Size {
  width: number;
  height: number;
}

interface Box {
  /** The namespace or dataset, which is shown above the title. */
  context: string;
  title: string;
  tags: string[];
  depth: number;
  pastBreak: boolean;
}

type Stroke = keyof typeof STROKES;
type Arrow = [from: string, to: string, stroke: Stroke];

const STROKES = {
  plain: { colour: '#3d4b5a', dashes: 'none', meaning: 'data flows' },
  masked: { colour: '#0f766e', dashes: '7 3', meaning: 'masked' },
  indirect: { colour: '#7b8794', dashes: '2 3', meaning: 'influences only' },
  blind: { colour: '#b45309', dashes: '9 3 2 3', meaning: 'the trail breaks' },
  retained: { colour: '#7e3fb8', dashes: '4 2', meaning: 'ended, and its rows count as still there' },
  ended: { colour: '#b6bec7', dashes: 'none', meaning: 'ended in the period' },
};

const MOST_BOXES = 40;
const LONGEST_LINE = 27;
/** The printable area of a page, in pixels at 96 to the inch. */
const PRINTED = { width: 690, height: 730 };
/** A diagram that would be scaled below this is printed sideways on a page of its own. */
const SMALLEST_SCALE = 0.65;

function cut(text: string): string {
  const characters = Array.from(text);
  return characters.length > LONGEST_LINE ? `…${characters.slice(1 - LONGEST_LINE).join('')}` : text;
}

function strokeOf({ blind, carries, until, retained }: ProofEdge, asOf: string | undefined): Stroke {
  if (retained) return 'retained';
  if (until !== undefined && (asOf === undefined || Date.parse(until) <= Date.parse(asOf))) return 'ended';
  if (blind) return 'blind';
  if (carries.length === 0 || carries.includes('VALUES')) return 'plain';
  return carries.includes('MASKED') ? 'masked' : 'indirect';
}

function contentsOf(index: ProofIndex): {
  boxes: Map<string, Box>;
  arrows: Arrow[];
  byColumn: boolean;
  omitted: number;
} {
  const { assets, edges, question } = index.proof;
  const members = [...assets.keys()].filter((asset) => index.asset(asset).depth !== undefined);
  const byColumn = (question.kind === 'COLUMN' || question.kind === 'TAG') && members.length <= MOST_BOXES;
  const idOf = (asset: number): string => (byColumn ? `a${asset}` : `d${index.asset(asset).dataset}`);
  const all = new Map<string, Box>();
  for (const asset of members) {
    const [{ column, depth = 0, pastBreak = false }, { namespace, name }] = [index.asset(asset), index.dataset(asset)];
    const [context, title] = byColumn && column !== undefined ? [name, column] : [namespace, name];
    const box = getOrAdd(all, idOf(asset), (): Box => ({ context, title, tags: [], depth, pastBreak }));
    const tags = [
      ...box.tags,
      ...index.labelsOn(asset, 'tag').map((tag) => `#${tag.name}`),
      ...(index.asset(asset).possibleTags ?? []).map((tag) => `#${tag}?`),
    ];
    box.tags = unique(tags).filter((tag) => !tag.endsWith('?') || !tags.includes(tag.slice(0, -1)));
    box.pastBreak &&= pastBreak;
  }
  const boxes = new Map([...all].slice(0, MOST_BOXES));
  // A blind edge joins datasets, so it is drawn from each column of the dataset that has a box.
  const inDataset = groupBy(members, (asset) => index.asset(asset).dataset);
  const endsOf = (asset: number): string[] =>
    boxes.has(idOf(asset))
      ? [idOf(asset)]
      : (inDataset.get(index.asset(asset).dataset) ?? []).map(idOf).filter((id) => boxes.has(id));
  const drawn = edges
    .filter(({ aside }) => !aside)
    .flatMap((edge) =>
      endsOf(edge.from).flatMap((from) =>
        endsOf(edge.to).map((to): Arrow => [from, to, strokeOf(edge, question.asOf)]),
      ),
    );
  const order: string[] = ['blind', 'plain', 'retained', 'masked', 'indirect', 'ended'];
  const arrows = [...groupBy(drawn, ([from, to]) => `${from} ${to}`).values()].map(
    (alike) => alike.toSorted((a, b) => order.indexOf(a[2]) - order.indexOf(b[2]))[0] as Arrow,
  );
  return { boxes, arrows: arrows.filter(([from, to]) => from !== to), byColumn, omitted: all.size - boxes.size };
}

/** Boxes are all one size, so that the gaps between their ranks are free for arrows. */
function sizeOf(boxes: readonly Box[]): Size {
  const widths = boxes.flatMap(({ context, title, tags }) => [
    cut(context).length * 5.6,
    cut(title).length * 7.6,
    cut(tags.join(' ')).length * 6.2,
  ]);
  return { width: Math.ceil(Math.max(...widths)) + 16, height: boxes.some(({ tags }) => tags.length > 0) ? 52 : 39 };
}

function laidOut(boxes: Map<string, Box>, arrows: readonly Arrow[], rankdir: 'TB' | 'LR'): Graph {
  const graph = new Graph().setGraph({
    rankdir,
    nodesep: 12,
    edgesep: 8,
    ranksep: rankdir === 'LR' ? 38 : 52,
    marginx: 4,
    marginy: 4,
  });
  const size = sizeOf([...boxes.values()]);
  for (const id of boxes.keys()) graph.setNode(id, { ...size });
  for (const [from, to] of arrows) graph.setEdge(from, to, {});
  layout(graph);
  return graph;
}

function scaleOf(graph: Graph): number {
  const { width = 1, height = 1 } = graph.graph();
  return Math.min(1, PRINTED.width / width, PRINTED.height / height);
}

/** An arrow's SVG path, which meets boxes at the middle of a side and passes straight through other ranks. */
function pathOf(graph: Graph, from: string, to: string): string {
  const [start, end]: (Coordinates & Size)[] = [graph.node(from), graph.node(to)];
  const [along, extent] = graph.graph().rankdir === 'LR' ? (['x', 'width'] as const) : (['y', 'height'] as const);
  // Dagre's points alternate between gaps and ranks, and only those in ranks are used.
  const ranks: Coordinates[] = (graph.edge(from, to).points as Coordinates[])
    .slice(1, -1)
    .filter((_, index) => index % 2 === 1);
  const stops = [start, ...ranks, end] as Coordinates[];
  const half = (Math.sign((end as Coordinates)[along] - (start as Coordinates)[along]) * (start as Size)[extent]) / 2;
  const at = (point: Coordinates, position: number): string => {
    const [x, y] = along === 'x' ? [position, point.y] : [point.x, position];
    return `${x.toFixed(1)} ${y.toFixed(1)}`;
  };
  const stretches = stops.slice(1).map((next, index) => {
    const last = stops[index] as Coordinates;
    const [out, into] = [last[along] + half, next[along] - half];
    const bend = (out + into) / 2;
    // The last 8 pixels are straight, for the arrowhead.
    const curve = `C${at(last, bend)} ${at(next, bend - Math.sign(half) * 8)} ${at(next, into - Math.sign(half) * 8)}`;
    return `${index === 0 ? 'M' : 'L'}${at(last, out)}${curve}L${at(next, into)}`;
  });
  return stretches.join('');
}

function line(stroke: Stroke, path: string): Markup {
  const { colour, dashes } = STROKES[stroke];
  return html`<path d="${path}" fill="none" stroke="${colour}" stroke-width="1.4" stroke-dasharray="${dashes}" marker-end="url(#${stroke})"/>`;
}

function boxAt({ x, y, width, height }: Coordinates & Size, box: Box): Markup {
  const { context, title, tags, depth, pastBreak } = box;
  const [fill, stroke] = pastBreak
    ? ['#fffaf0', STROKES.blind.colour]
    : tags.length > 0
      ? ['#faf5ff', '#7e3fb8']
      : ['#fff', '#8c96a0'];
  return html`<g transform="translate(${x - width / 2} ${y - height / 2})"><title>${context} ${title}</title>
<rect width="${width}" height="${height}" rx="5" fill="${fill}" stroke="${stroke}" stroke-width="${depth === 0 ? 2.4 : 1}"/>
<text x="8" y="15" font-size="10" fill="#59636e">${cut(context)}</text><text x="8" y="31" font-size="12" font-weight="600" fill="#1c2530">${cut(title)}</text>
<text x="8" y="45" font-size="10.5" fill="#5b1f91">${cut(tags.join(' '))}</text></g>`;
}

export function diagramOf(index: ProofIndex): Markup {
  const { boxes, arrows, byColumn, omitted } = contentsOf(index);
  if (boxes.size === 0) return html`<h2>Lineage</h2><p class="quiet">There is nothing to draw.</p>`;
  const [across, down] = [laidOut(boxes, arrows, 'LR'), laidOut(boxes, arrows, 'TB')];
  const graph = scaleOf(across) >= scaleOf(down) ? across : down;
  const { width = 0, height = 0 } = graph.graph();
  const strokes = unique(arrows.map(([, , stroke]) => stroke));
  const markers = strokes.map(
    (stroke) =>
      html`<marker id="${stroke}" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="5" markerHeight="5" orient="auto"><path d="M0 0L8 4L0 8z" fill="${STROKES[stroke].colour}"/></marker>`,
  );
  const legend = strokes.map(
    (stroke) =>
      html`<svg width="36" height="10" aria-hidden="true">${line(stroke, 'M0 5L32 5')}</svg> ${STROKES[stroke].meaning}&emsp;`,
  );
  const remark = `A thick outline marks the start, and a question mark a possible tag.${byColumn ? '' : ' Each box is a dataset.'}`;
  const isWide = scaleOf(graph) < SMALLEST_SCALE && width > height;
  return html`<section class="${isWide && 'landscape'}"><h2>Lineage</h2><figure><svg role="img" aria-label="The paths of this proof" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"><defs>${markers}</defs>
${arrows.map(([from, to, stroke]) => line(stroke, pathOf(graph, from, to)))}
${[...boxes].map(([id, box]) => boxAt(graph.node(id), box))}</svg>
<figcaption>${legend}<br>${remark}${omitted > 0 && ` The nearest ${boxes.size} are drawn, and the tables have the other ${omitted}.`}</figcaption></figure></section>`;
}
