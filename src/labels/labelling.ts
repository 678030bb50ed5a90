// The labels of an asset at any moment. Today's are stored; all others are worked out from the edges of their time.
import type DataLoader from 'dataloader';
import { flatMapAll, getOrAdd, mapAll } from '../common/collections.js';
import { loaderOf } from '../common/loader.js';
import { isLive, type Micros, PRESENT } from '../common/time.js';
import type { DatasetState, EdgeType } from '../graph/state.js';
import { LIMITS } from '../limits.js';
import { edgesOn, endOn, type ReadEdge, readAhead, type Side } from '../reading/edges.js';
import { isNow, type Moment, momentKey } from '../reading/moment.js';
import type { Asset, Reader } from '../reading/reader.js';
import { closure } from '../reading/walk.js';
import { Rules } from './definitions.js';
import {
  barrierOf,
  type Declared,
  declaredFor,
  grantedLabels,
  type Label,
  labelOf,
  namesOf,
  rolledUp,
  sortOf,
} from './labels.js';

/** The time whose declarations and rules count. */
function declaredAt({ at, currentLabels }: Moment): Micros {
  return currentLabels ? PRESENT : at;
}

export function declaredOn({ state, holder, moment }: Asset): Declared {
  return declaredFor(state, state.kind === 'column' ? (holder as DatasetState) : undefined, declaredAt(moment));
}

export function rulesAt(reader: Reader, moment: Moment): Promise<Rules> {
  const at = declaredAt(moment);
  return reader.memo(`rules ${at}`, () => Rules.at(reader.records, at));
}

/** The side that a label comes from. */
export function sourceSide(rules: Rules, label: Label): Side {
  return rules.routeOf(label).upstream ? 'DOWNSTREAM' : 'UPSTREAM';
}

const FEW_STARTS = 100;

interface Start {
  labels: Label[];
  barriers: string[];
}

class PastLabels {
  readonly ofColumns: DataLoader<string, Label[] | undefined>;
  readonly possible: DataLoader<string, Label[] | undefined>;

  constructor(
    private readonly reader: Reader,
    private readonly moment: Moment,
  ) {
    this.ofColumns = loaderOf((keys) =>
      this.solve(keys, 'FEEDS', async (key) => {
        const declared = declaredOn(await reader.get(key, moment));
        return { labels: grantedLabels(declared), barriers: declared.barriers };
      }),
    );
    this.possible = loaderOf((keys) => this.solve(keys, 'FLOWS', (key, side) => this.acrossBlindEdges(key, side)));
  }

  private async acrossBlindEdges(key: string, side: Side): Promise<Start> {
    const { reader, moment } = this;
    const blind = (await edgesOn(reader, { side, types: ['FLOWS'], moment })(key)).filter((edge) => edge.blind);
    const tags = await flatMapAll(blind, async (edge) => heldTags(reader, await reader.get(endOn(side, edge), moment)));
    const rules = await rulesAt(reader, moment);
    return {
      labels: tags.map((tag) => labelOf('possible', tag)).filter((label) => rules.routeOf(label).crosses),
      barriers: [],
    };
  }

  private async solve(
    keys: string[],
    type: EdgeType,
    startOf: (key: string, side: Side) => Promise<Start>,
  ): Promise<Map<string, Label[]>> {
    const rules = await rulesAt(this.reader, this.moment);
    const sides: Side[] = rules.tagsThatFlow('UPSTREAM').length > 0 ? ['UPSTREAM', 'DOWNSTREAM'] : ['UPSTREAM'];
    const solutions = await mapAll(sides, async (side) => {
      const edgesOf = edgesOn(this.reader, { side, types: [type], moment: this.moment });
      // Neo4j walks from each start afresh, so many starts are better read a level at a time.
      if (keys.length <= FEW_STARTS) await readAhead(this.reader, keys, side, this.moment, LIMITS.lineageNodes);
      const region = await mapAll(await closure(keys, side, edgesOf), async (key) => ({
        key,
        edges: await edgesOf(key),
        ...(await startOf(key, side)),
      }));
      return leastFixedPoint(region, side, rules);
    });
    return new Map(keys.map((key) => [key, solutions.flatMap((solution) => [...(solution.get(key) ?? [])])]));
  }
}

/** Spreads the labels that come from one side, over a region that holds all on that side of it. */
function leastFixedPoint(
  region: readonly (Start & { key: string; edges: ReadEdge[] })[],
  side: Side,
  rules: Rules,
): Map<string, Set<Label>> {
  const heirs = new Map<string, { key: string; carries: number; barriers: string[] }[]>();
  const pending: [string, Label][] = [];
  for (const { key, edges, labels, barriers } of region) {
    for (const edge of edges) {
      getOrAdd(heirs, endOn(side, edge), () => []).push({ key, carries: edge.carries, barriers });
    }
    for (const label of labels) if (sourceSide(rules, label) === side) pending.push([key, label]);
  }
  const solution = new Map<string, Set<Label>>();
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [key, label] = next;
    const labels = getOrAdd(solution, key, () => new Set());
    if (labels.has(label)) continue;
    labels.add(label);
    const { crosses } = rules.routeOf(label);
    for (const heir of heirs.get(key) ?? []) {
      if (heir.carries & crosses && !heir.barriers.includes(barrierOf(label))) pending.push([heir.key, label]);
    }
  }
  return solution;
}

function pastLabels(reader: Reader, moment: Moment): PastLabels {
  return reader.memo(`labels ${momentKey(moment)}`, () => new PastLabels(reader, moment));
}

/** An asset's tags and owners at its moment. */
export async function labelsOf(reader: Reader, asset: Asset): Promise<Label[]> {
  const { key, state, moment } = asset;
  if (isNow(moment)) return asset.presentLabels.filter((label) => sortOf(label) !== 'possible');
  if (state.kind === 'column') return (await pastLabels(reader, moment).ofColumns.load(key)) ?? [];
  const columns =
    state.kind === 'job'
      ? []
      : (await reader.columnsOf(asset)).filter((column) => isLive(column.state.life, moment.at));
  return rolledUp(grantedLabels(declaredOn(asset)), await flatMapAll(columns, (column) => labelsOf(reader, column)));
}

/** The tags of a dataset or any of its columns, removed ones too. */
export function heldTags(reader: Reader, dataset: Asset): Promise<string[]> {
  return reader.memo(`held ${dataset.key} ${momentKey(dataset.moment)}`, async () => {
    const onColumns = await flatMapAll(await reader.columnsOf(dataset), (column) => labelsOf(reader, column));
    return namesOf([...grantedLabels(declaredOn(dataset)), ...onColumns], 'tag');
  });
}

export async function possibleTagsOf(reader: Reader, dataset: Asset): Promise<string[]> {
  const { key, moment, presentLabels } = dataset;
  const possible = isNow(moment) ? presentLabels : ((await pastLabels(reader, moment).possible.load(key)) ?? []);
  const certain = new Set(namesOf(await labelsOf(reader, dataset), 'tag'));
  return namesOf(possible, 'possible').filter((tag) => !certain.has(tag));
}
