// The labels of an asset at any moment. Today's are stored; all others are worked out from the edges of their time.
import type DataLoader from 'dataloader';
import { flatMapAll, mapAll, mapInLots } from '../common/collections.js';
import { KEYS_AT_ONCE, loaderOf } from '../common/loader.js';
import { isLive, type Micros, PRESENT } from '../common/time.js';
import { CARRIES } from '../facts/reports.js';
import type { DatasetState, EdgeType } from '../graph/state.js';
import { LIMITS } from '../limits.js';
import { edgesOn, endOn, readAhead, type Side } from '../reading/edges.js';
import { isNow, type Moment, momentKey } from '../reading/moment.js';
import type { Asset, Reader } from '../reading/reader.js';
import { closure } from '../reading/walk.js';
import { readColumnRegion } from './column-region.js';
import { edgeTypesOf, Rules } from './definitions.js';
import { leastFixedPoint, type Member, type Start } from './fixed-point.js';
import {
  type Declared,
  declaredFor,
  grantedLabels,
  isPossible,
  type Label,
  labelOf,
  namesOf,
  rolledUp,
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

const NO_START: Start = { labels: [], barriers: [] };

function startAt(asset: Asset): Start {
  const declared = declaredOn(asset);
  return { labels: grantedLabels(declared), barriers: declared.barriers };
}

/** Neo4j walks from each start afresh, so more starts than this are better read a level at a time. */
const FEW_STARTS = 500;

class PastLabels {
  readonly ofColumns: DataLoader<string, Label[] | undefined>;
  readonly possible: DataLoader<string, Label[] | undefined>;

  constructor(
    private readonly reader: Reader,
    private readonly moment: Moment,
  ) {
    // The regions of several batches would overlap, and all be held at once.
    const all = Number.POSITIVE_INFINITY;
    this.ofColumns = loaderOf((keys) => this.solve(keys, (side, rules) => this.columnRegion(keys, side, rules)), all);
    this.possible = loaderOf((keys) => this.solve(keys, (side) => this.datasetRegion(keys, side)), all);
  }

  private async columnRegion(keys: string[], side: Side, rules: Rules): Promise<Member[]> {
    const { reader, moment } = this;
    const crosses = rules.crossedFrom(side);
    const startOf = async (key: string): Promise<Start> => startAt(await reader.get(key, moment));
    if (keys.length > FEW_STARTS) return this.byLevels(keys, edgeTypesOf(crosses), side, startOf);
    const { named, sourcesOf } = await readColumnRegion(reader, keys, { side, moment, crosses });
    const starts = new Map(await mapAll(named, async (key) => [key, await startOf(key)] as const));
    return [...sourcesOf].map(([key, sources]) => {
      const { labels, barriers } = starts.get(key) ?? NO_START;
      return { key, sources, labels, barriers };
    });
  }

  private async datasetRegion(keys: string[], side: Side): Promise<Member[]> {
    if (keys.length <= FEW_STARTS) await readAhead(this.reader, keys, side, this.moment, LIMITS.lineageNodes);
    return this.byLevels(keys, ['FLOWS'], side, (key) => this.acrossBlindEdges(key, side));
  }

  private async byLevels(
    keys: string[],
    types: EdgeType[],
    side: Side,
    startOf: (key: string) => Promise<Start>,
  ): Promise<Member[]> {
    const edgesOf = edgesOn(this.reader, { side, types, moment: this.moment });
    return mapInLots(await closure(keys, side, edgesOf), KEYS_AT_ONCE, async (key) => ({
      key,
      sources: (await edgesOf(key)).map((edge): [string, number] => [endOn(side, edge), edge.carries]),
      ...(await startOf(key)),
    }));
  }

  private async acrossBlindEdges(key: string, side: Side): Promise<Start> {
    const { reader, moment } = this;
    const blind = (await edgesOn(reader, { side, types: ['FLOWS'], moment })(key)).filter((edge) => edge.blind);
    const tags = await flatMapAll(blind, async (edge) => heldTags(reader, await reader.get(endOn(side, edge), moment)));
    const rules = await rulesAt(reader, moment);
    return {
      labels: tags
        .map((tag) => labelOf('possible', tag))
        .filter((label) => rules.routeOf(label).crosses & CARRIES.values),
      barriers: [],
    };
  }

  private async solve(
    keys: string[],
    regionOn: (side: Side, rules: Rules) => Promise<Member[]>,
  ): Promise<Map<string, Label[]>> {
    const rules = await rulesAt(this.reader, this.moment);
    const sides: Side[] = rules.anyFlowsUpstream ? ['UPSTREAM', 'DOWNSTREAM'] : ['UPSTREAM'];
    const solutions = await mapAll(sides, async (side) => leastFixedPoint(await regionOn(side, rules), side, rules));
    return new Map(keys.map((key) => [key, solutions.flatMap((solution) => [...(solution.get(key) ?? [])])]));
  }
}

function pastLabels(reader: Reader, moment: Moment): PastLabels {
  return reader.memo(`labels ${momentKey(moment)}`, () => new PastLabels(reader, moment));
}

/** An asset's tags and owners at its moment. */
export async function labelsOf(reader: Reader, asset: Asset): Promise<Label[]> {
  const { key, state, moment } = asset;
  if (isNow(moment)) return asset.presentLabels.filter((label) => !isPossible(label));
  if (state.kind === 'column') return (await pastLabels(reader, moment).ofColumns.load(key)) ?? [];
  const [all] = state.kind === 'job' ? [[]] : await Promise.all([reader.columnsOf(asset), rulesAt(reader, moment)]);
  const columns = all.filter((column) => isLive(column.state.life, moment.at));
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
