// The labels of an asset at any moment. Today's are stored; all others are worked out from the edges of their time.
import type DataLoader from 'dataloader';
import { flatMapAll, mapAll, mapInBatches } from '../../base/collections.js';
import { KEYS_AT_ONCE, loaderOf } from '../../base/loader.js';
import { isLive, type Micros, PRESENT } from '../../base/time.js';
import { CARRIES } from '../../model/facts/reports.js';
import { type DatasetState, isAnyColumnKey } from '../../model/graph/state.js';
import {
  type Declared,
  declaredFor,
  grantedLabels,
  isPossible,
  type Label,
  namesOf,
  PREFIX,
  rolledUp,
  shownLabels,
} from '../../model/labels/labels.js';
import { edgesOn, endOn, type Side } from '../reader/edges.js';
import { isNow, type Moment, momentKey } from '../reader/moment.js';
import type { Asset, Reader } from '../reader/reader.js';
import { closure } from '../reader/walk.js';
import { readColumnRegion } from './column-region.js';
import { edgeTypesOf, PropagationRules } from './definitions.js';
import { leastFixedPoint, type OwnLabels, type RegionMember } from './fixed-point.js';
import { type LabelEdge, labelEdgesOn } from './label-edges.js';

/** The time whose declarations and rules count. */
function declaredAt({ at, currentLabels }: Moment): Micros {
  return currentLabels ? PRESENT : at;
}

export function declaredOn({ state, container, moment }: Asset): Declared {
  return declaredFor(state, state.kind === 'column' ? (container as DatasetState) : undefined, declaredAt(moment));
}

export function rulesAt(reader: Reader, moment: Moment): Promise<PropagationRules> {
  const at = declaredAt(moment);
  return reader.memo(`rules ${at}`, () => PropagationRules.at(reader.records, at));
}

const NO_LABELS: OwnLabels = { labels: [], barriers: [] };

/** Neo4j walks from each start afresh, so with more starts than this it is faster to read a level at a time. */
const FEW_STARTS = 500;

class PastLabels {
  readonly ofColumns: DataLoader<string, Label[] | undefined>;
  /** Also crosses doubts, and takes datasets as well as columns. Use only the possible tags of its results. */
  readonly withDoubts: DataLoader<string, Label[] | undefined>;

  constructor(
    private readonly reader: Reader,
    private readonly moment: Moment,
  ) {
    // The batch has no limit, since the regions of several batches would overlap and all be in memory at once.
    const all = Number.POSITIVE_INFINITY;
    this.ofColumns = loaderOf((keys) => this.solve(keys, false), all);
    this.withDoubts = loaderOf((keys) => this.solve(keys, true), all);
  }

  private async ownLabelsAt(key: string): Promise<OwnLabels> {
    const asset = isAnyColumnKey(key) ? undefined : await this.reader.get(key, this.moment);
    // A walk through a dataset also meets columns that did not exist yet at the moment.
    if (!asset || asset.state.since > this.moment.at) return NO_LABELS;
    const declared = declaredOn(asset);
    return { labels: grantedLabels(declared), barriers: declared.barriers };
  }

  private async region(
    keys: string[],
    side: Side,
    rules: PropagationRules,
    withDoubts: boolean,
  ): Promise<RegionMember[]> {
    const { reader, moment } = this;
    const crosses = rules.crossedFrom(side) | CARRIES.certainOnly;
    if (keys.length > FEW_STARTS) {
      const edgesOf = edgesOn(reader, { side, types: edgeTypesOf(crosses), moment });
      return this.byLevels(keys, side, withDoubts ? labelEdgesOn(reader, side, moment) : edgesOf);
    }
    const { named, sourcesOf } = await readColumnRegion(reader, keys, { side, moment, crosses, withDoubts });
    const starts = new Map(await mapAll(named, async (key) => [key, await this.ownLabelsAt(key)] as const));
    return [...sourcesOf].map(([key, sources]) => {
      const { labels, barriers } = starts.get(key) ?? NO_LABELS;
      return { key, sources, labels, barriers };
    });
  }

  private async byLevels(
    keys: string[],
    side: Side,
    edgesOf: (key: string) => Promise<LabelEdge[]>,
  ): Promise<RegionMember[]> {
    return mapInBatches(await closure(keys, side, edgesOf), KEYS_AT_ONCE, async (key) => ({
      key,
      sources: (await edgesOf(key)).map((edge) => [endOn(side, edge), edge.carries, edge.type === 'MAY_FEED']),
      ...(await this.ownLabelsAt(key)),
    }));
  }

  private async solve(keys: string[], withDoubts: boolean): Promise<Map<string, Label[]>> {
    const rules = await rulesAt(this.reader, this.moment);
    const sides: Side[] = rules.anyFlowsUpstream ? ['UPSTREAM', 'DOWNSTREAM'] : ['UPSTREAM'];
    const solutions = await mapAll(sides, async (side) =>
      leastFixedPoint(await this.region(keys, side, rules, withDoubts), side, rules),
    );
    return new Map(keys.map((key) => [key, solutions.flatMap((solution) => solution.get(key) ?? [])]));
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

/** The possible tags that have come to a column, or to a dataset as a whole, even those that it has for certain too. */
export async function doubtedLabelsOf(reader: Reader, { key, moment, presentLabels }: Asset): Promise<Label[]> {
  const labels = isNow(moment) ? presentLabels : ((await pastLabels(reader, moment).withDoubts.load(key)) ?? []);
  return labels.filter((label) => label.startsWith(PREFIX.possible));
}

/** The tags that a column or dataset may have at its moment, and does not have for certain. */
export async function possibleTagsOf(reader: Reader, asset: Asset): Promise<string[]> {
  const { state, moment, presentLabels } = asset;
  if (isNow(moment) || state.kind === 'job') return namesOf(shownLabels(presentLabels), 'possible');
  const columns = state.kind === 'dataset' ? await reader.columnsOf(asset) : [];
  const live = columns.filter((column) => isLive(column.state.life, moment.at));
  const doubted = await flatMapAll([asset, ...live], (one) => doubtedLabelsOf(reader, one));
  return doubted.length === 0 ? [] : namesOf(shownLabels([...doubted, ...(await labelsOf(reader, asset))]), 'possible');
}
