// Finds every asset that has a tag, had it, or was fed by one that has it now. An ended edge leaves its rows behind.
import { by, flatMapAll, getOrAdd, indexBy, mapAll, unique } from '../../base/collections.js';
import { InvalidInput } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import {
  EARLIEST,
  FOREVER,
  holds,
  type Micros,
  mergePeriods,
  overlap,
  type Period,
  PRESENT,
  without,
} from '../../base/time.js';
import { CARRIES } from '../../model/facts/reports.js';
import { assetKeyOf, datasetKeyOf, isAnyColumnKey, isColumnKey } from '../../model/graph/state.js';
import { asPossible, isPossible, type Label, labelOf, nameOf, tagName } from '../../model/labels/labels.js';
import { sourceSide } from '../../query/labels/fixed-point.js';
import { isLineageEdge, labelEdgesOn } from '../../query/labels/label-edges.js';
import { declaredOn, rulesAt } from '../../query/labels/labelling.js';
import { declarationsOfTag, originsOfTag } from '../../query/labels/origins.js';
import { endOn, opposite, type Side, variantFor } from '../../query/reader/edges.js';
import { inNameOrder } from '../../query/reader/find.js';
import { type Moment, NOW } from '../../query/reader/moment.js';
import type { Asset, Reader } from '../../query/reader/reader.js';
import { statement } from '../../store/neo4j/statements.js';
import { crossingsFrom } from './crossings.js';

const DOUBT_SOURCES = statement<{ keys: string[] }>('features/reports/doubt-sources');

const STATUSES = ['HOLDS', 'RECEIVED', 'POSSIBLE'] as const;

export interface Exposure {
  asset: Asset;
  status: (typeof STATUSES)[number];
  since: Micros;
  /** For RECEIVED, when tagged values last arrived or the tag last held. Absent if they still arrive. */
  until?: Micros;
  /** The key of the asset that the tag first came from. Absent where the tag was declared. */
  from?: string;
}

interface TagPeriod extends Period {
  from?: string;
}

/** A label at a node, with the earliest time at which it may have arrived and the asset that it came from. */
interface Arrival {
  key: string;
  label: Label;
  since: Micros;
  from?: string;
}

function checkSize(assets: number): void {
  if (assets > LIMITS.reportRows) throw new InvalidInput(`The tag has reached more than ${LIMITS.reportRows} assets.`);
}

const ALL_TIME: Moment = { at: PRESENT, since: EARLIEST, currentLabels: false };

/** One of two ways to interpret the declarations and edges of the past. */
interface PastView {
  periodsOf: (periods: readonly Period[]) => Period[];
  /** The period in which a column passes the tag on, given the period in which it received the tag. */
  keeps: (period: TagPeriod) => TagPeriod;
}

/** Follows the tag as it was declared and inherited at each time. */
const AS_IT_WAS: PastView = { periodsOf: (periods) => [...periods], keeps: (period) => period };
/** Applies today's declarations to all times, since values were sensitive before they were tagged. */
const IN_HINDSIGHT: PastView = {
  periodsOf: (periods) =>
    periods.some((period) => holds(period, PRESENT)) ? [{ since: EARLIEST, until: FOREVER }] : [],
  keeps: (period) => ({ ...period, until: FOREVER }),
};

class Tracer {
  constructor(
    private readonly reader: Reader,
    private readonly tag: string,
    private readonly side: Side,
    private readonly crosses: number,
  ) {}

  /** The periods in which the tag was on each asset or arriving there, as a least fixed point. */
  async spread(view: PastView): Promise<Map<string, TagPeriod[]>> {
    const { reader, tag, side } = this;
    const { periodsOf, keeps } = view;
    const spells = new Map<string, TagPeriod[]>();
    const offer = (key: string, offered: readonly TagPeriod[]): string[] => {
      const known = spells.get(key) ?? [];
      const merged = mergePeriods([...known, ...offered], () => '');
      const isKnown = (period: TagPeriod, i: number): boolean =>
        period.since === known[i]?.since && period.until === known[i].until;
      if (merged.length === known.length && merged.every(isKnown)) return [];
      spells.set(key, merged);
      return [key];
    };
    const onward = async (keys: string[], bits: number, held: typeof spells): Promise<[string, TagPeriod[]][]> => {
      const columns = keys.filter(isColumnKey);
      const edges = await crossingsFrom(reader, columns, side, bits);
      return columns.flatMap((from) =>
        (edges.get(from) ?? []).map((edge): [string, TagPeriod[]] => {
          const arriving = (held.get(from) ?? []).map((period) => overlap({ ...keeps(period), from }, edge));
          const blocks = declarationsOfTag(reader.admitted(edge.to), tag, 'block');
          return [edge.to, without(arriving, periodsOf(blocks))];
        }),
      );
    };

    const rules = await rulesAt(reader, NOW);
    const masked = await flatMapAll(rules.unmasked(labelOf('tag', tag)), async (label) => {
      const held = await new Tracer(reader, nameOf(label), side, rules.routeOf(label).crosses).spread(view);
      return onward([...held.keys()], CARRIES.pseudonym, held);
    });
    let frontier = (await originsOfTag(reader, tag, ALL_TIME)).flatMap(({ key, state, container }) => {
      const declared = [state, container].flatMap((one) => declarationsOfTag({ state: one }, tag, 'tag'));
      const periods = periodsOf(declared).map(({ since, until }) => ({ since: Math.max(since, state.since), until }));
      return offer(key, periods);
    });
    frontier.push(...masked.flatMap(([key, offered]) => offer(key, offered)));
    while (frontier.length > 0) {
      const offers = await onward(frontier, this.crosses, spells);
      frontier = unique(offers.flatMap(([key, offered]) => offer(key, offered)));
      checkSize(spells.size);
    }
    return spells;
  }
}

/** The assets that a tag may have reached past any doubt that ever left an exposed asset, by first arrival. */
async function pastDoubts(
  reader: Reader,
  tag: Label,
  exposed: ReadonlyMap<Label, string[]>,
): Promise<Map<string, Arrival>> {
  const rules = await rulesAt(reader, NOW);
  const side = opposite(sourceSide(rules, tag));
  const waysOf = labelEdgesOn(reader, side, ALL_TIME);
  const arrivals = new Map<Label, Map<string, Arrival>>();
  const isStopped = async (key: string, label: Label): Promise<boolean> =>
    !isAnyColumnKey(key) && declaredOn(await reader.get(key, NOW)).barriers.includes(label);
  const onward = async ({ key, label, since, from }: Arrival): Promise<Arrival[]> =>
    flatMapAll(await waysOf(key), (way) =>
      flatMapAll(rules.across(label, way.carries, way.type === 'MAY_FEED'), async (arriving): Promise<Arrival[]> => {
        const next = endOn(side, way);
        // Certain tags were traced already, so here they only move within a dataset, to the doubts that leave it.
        if ((isLineageEdge(way) && !isPossible(arriving)) || (await isStopped(next, arriving))) return [];
        const source = isLineageEdge(way)
          ? { since: Math.max(since, way.since), from: assetKeyOf(key) }
          : { since, from };
        return [{ key: next, label: arriving, ...source }];
      }),
    );
  const doubting = await reader.cypher.run(variantFor(DOUBT_SOURCES, { side, moment: ALL_TIME }));
  const withDoubts = new Set(doubting.flatMap(({ keys }) => keys).map(datasetKeyOf));
  let frontier = [...exposed].flatMap(([label, keys]) =>
    keys.filter((key) => withDoubts.has(datasetKeyOf(key))).map((key): Arrival => ({ key, label, since: EARLIEST })),
  );
  while (frontier.length > 0) {
    frontier = frontier.sort(by(({ since }) => since)).filter((arrival) => {
      const known = getOrAdd(arrivals, arrival.label, () => new Map<string, Arrival>());
      return getOrAdd(known, arrival.key, () => arrival) === arrival;
    });
    checkSize(arrivals.get(asPossible(tag))?.size ?? 0);
    frontier = await flatMapAll(frontier, onward);
  }
  const reached = [...(arrivals.get(asPossible(tag))?.values() ?? [])].filter(({ key }) => !isAnyColumnKey(key));
  // A dataset is listed whenever one of its columns is.
  const datasets = reached.map((arrival) => ({ ...arrival, key: datasetKeyOf(arrival.key) }));
  return indexBy([...reached, ...datasets].sort(by(({ since }) => -since)), ({ key }) => key);
}

/** Lists the assets that hold the tag first, and then by name. The tag travels by today's rule at all times. */
export async function exposureOf(reader: Reader, given: string): Promise<Exposure[]> {
  const tag = tagName(given);
  const [label, rules] = [labelOf('tag', tag), await rulesAt(reader, NOW)];
  const side = opposite(sourceSide(rules, label));
  const trace = async (one: Label): Promise<Map<string, TagPeriod[]>[]> => {
    const tracer = new Tracer(reader, nameOf(one), side, rules.routeOf(one).crosses);
    // One after the other, so that the second finds its edges read.
    return [await tracer.spread(IN_HINDSIGHT), await tracer.spread(AS_IT_WAS)];
  };
  const keysIn = (spells: Map<string, TagPeriod[]>[]): string[] => unique(spells.flatMap((some) => [...some.keys()]));
  const traced = await trace(label);
  const keys = keysIn(traced);
  const unmasked = await mapAll(rules.unmasked(label), async (one) => [one, keysIn(await trace(one))] as const);
  const possible = await pastDoubts(reader, label, new Map([[label, keys], ...unmasked]));
  const assets = inNameOrder(await reader.all(unique([...keys, ...possible.keys()]), NOW));
  const exposures = assets.map((asset): Exposure => {
    const found = traced.flatMap((some) => some.get(asset.key) ?? []);
    const spells = mergePeriods(found, () => '');
    const [first, last, arrival] = [spells[0], spells.at(-1), possible.get(asset.key) as Arrival];
    if (!first || !last) return { asset, status: 'POSSIBLE', since: arrival.since, from: arrival.from };
    const status = asset.presentLabels.includes(label) ? 'HOLDS' : 'RECEIVED';
    const until = status === 'HOLDS' || last.until === FOREVER ? undefined : last.until;
    return { asset, status, since: first.since, until, from: first.from };
  });
  return exposures.sort(by(({ status }) => STATUSES.indexOf(status)));
}
