// Everything that has a tag, had it, or was fed by something that has it now. Edges end, but the rows they copied stay.
import { by, flatMapAll, groupBy, mapAll, unique } from '../common/collections.js';
import { EARLIEST, FOREVER, holds, type Micros, mergePeriods, type Period, PRESENT } from '../common/time.js';
import { InvalidInput } from '../errors.js';
import { CARRIES } from '../facts/reports.js';
import { datasetKeyOf, isColumnKey } from '../graph/state.js';
import { rulesAt } from '../labels/labelling.js';
import { labelOf, nameOf, tagName } from '../labels/labels.js';
import { declarationsOfTag, originsOfTag } from '../labels/origins.js';
import { LIMITS } from '../limits.js';
import { edgesOn, endOn, type ReadEdge, type Side } from '../reading/edges.js';
import { inNameOrder } from '../reading/find.js';
import { type Moment, NOW } from '../reading/moment.js';
import type { Asset, Reader } from '../reading/reader.js';
import { closure } from '../reading/walk.js';

const STATUSES = ['HOLDS', 'RECEIVED', 'POSSIBLE'] as const;

export interface Exposure {
  asset: Asset;
  status: (typeof STATUSES)[number];
  since: Micros;
  /** For RECEIVED: when the tagged values last arrived, or the tag last stood. Absent while they still do. */
  until?: Micros;
  /** The key of the asset that it first came from. Absent where it was declared. */
  from?: string;
}

interface Spell extends Period {
  from?: string;
}

const ALL_TIME: Moment = { at: PRESENT, since: EARLIEST, currentLabels: false };

function overlap<P extends Period>(a: P, b: Period): P {
  return { ...a, since: Math.max(a.since, b.since), until: Math.min(a.until, b.until) };
}

function without(spells: readonly Spell[], gaps: readonly Period[]): Spell[] {
  return gaps.reduce<Spell[]>(
    (left, gap) =>
      left.flatMap((spell) => [
        overlap(spell, { since: EARLIEST, until: gap.since }),
        overlap(spell, { since: gap.until, until: FOREVER }),
      ]),
    [...spells],
  );
}

/** How to read the declarations and the edges of the past. */
interface Reading {
  periodsOf: (periods: readonly Period[]) => Period[];
  /** What a column passes on, given when it received it. */
  keeps: (spell: Spell) => Spell;
}

/** As the tag itself stood at each time. */
const AS_IT_WAS: Reading = { periodsOf: (periods) => [...periods], keeps: (spell) => spell };
/** Values were sensitive before anybody said so, and stay where they were copied. */
const IN_HINDSIGHT: Reading = {
  periodsOf: (periods) =>
    periods.some((period) => holds(period, PRESENT)) ? [{ since: EARLIEST, until: FOREVER }] : [],
  keeps: (spell) => ({ ...spell, until: FOREVER }),
};

class Tracer {
  constructor(
    private readonly reader: Reader,
    private readonly tag: string,
    private readonly side: Side,
    private readonly crosses: number,
  ) {}

  /** For each asset, when the tag was there or arriving. A least fixed point over periods. */
  async spread(reading: Reading): Promise<Map<string, Spell[]>> {
    const { reader, tag, side } = this;
    const { periodsOf, keeps } = reading;
    const edgesOf = edgesOn(reader, { side, types: ['FEEDS'], moment: ALL_TIME });
    const spells = new Map<string, Spell[]>();
    const offer = (key: string, offered: readonly Spell[]): string[] => {
      const known = spells.get(key) ?? [];
      const merged = mergePeriods([...known, ...offered], () => '');
      if (
        merged.length === known.length &&
        merged.every((spell, i) => spell.since === known[i]?.since && spell.until === known[i].until)
      ) {
        return [];
      }
      spells.set(key, merged);
      return [key];
    };
    const cross = async (edge: ReadEdge, from: string, held: typeof spells): Promise<[string, Spell[]]> => {
      const target = await reader.get(endOn(side, edge), NOW);
      const arriving = (held.get(from) ?? []).map((spell) => overlap({ ...keeps(spell), from }, edge));
      return [target.key, without(arriving, periodsOf(declarationsOfTag(target, tag, 'block')))];
    };

    const onward = (keys: readonly string[], bits: number, held: typeof spells): Promise<[string, Spell[]][]> =>
      flatMapAll(keys.filter(isColumnKey), async (key) =>
        mapAll(
          (await edgesOf(key)).filter(({ carries }) => carries & bits),
          (edge) => cross(edge, key, held),
        ),
      );

    const rules = await rulesAt(reader, NOW);
    const masked = await flatMapAll(rules.unmasked(labelOf('tag', tag)), async (label) => {
      const held = await new Tracer(reader, nameOf(label), side, rules.routeOf(label).crosses).spread(reading);
      return onward([...held.keys()], CARRIES.pseudonym, held);
    });
    let frontier = (await originsOfTag(reader, tag, ALL_TIME)).flatMap(({ key, state, holder }) => {
      const declared = [state, holder].flatMap((one) => declarationsOfTag({ state: one }, tag, 'tag'));
      return offer(
        key,
        periodsOf(declared).map(({ since, until }) => ({ since: Math.max(since, state.since), until })),
      );
    });
    frontier.push(...masked.flatMap(([key, offered]) => offer(key, offered)));
    while (frontier.length > 0) {
      const offers = await onward(frontier, this.crosses, spells);
      frontier = unique(offers.flatMap(([key, offered]) => offer(key, offered)));
      if (spells.size > LIMITS.reportRows) {
        throw new InvalidInput(`The tag has reached more than ${LIMITS.reportRows} assets.`);
      }
    }
    return spells;
  }

  /** The datasets past a blind edge that ever left an exposed dataset, each with the first edge into it. */
  async pastBreaks(exposed: readonly string[]): Promise<Map<string, ReadEdge>> {
    const { side } = this;
    const edgesOf = edgesOn(this.reader, { side, types: ['FLOWS'], moment: ALL_TIME });
    const blind = this.crosses === 0 ? [] : (await flatMapAll(exposed, edgesOf)).filter((edge) => edge.blind);
    const beyond = await flatMapAll(
      await closure(
        blind.map((edge) => endOn(side, edge)),
        side,
        edgesOf,
      ),
      edgesOf,
    );
    const into = groupBy([...blind, ...beyond].sort(by(({ since }) => since)), (edge) => endOn(side, edge));
    return new Map([...into].map(([key, [first]]) => [key, first]));
  }
}

/** Those that hold it first, then by name. The tag's rule is today's. */
export async function exposureOf(reader: Reader, given: string): Promise<Exposure[]> {
  const tag = tagName(given);
  const { upstream, crosses } = (await rulesAt(reader, NOW)).routeOf(labelOf('tag', tag));
  const tracer = new Tracer(reader, tag, upstream ? 'UPSTREAM' : 'DOWNSTREAM', crosses);
  const [stood, arrived] = [await tracer.spread(AS_IT_WAS), await tracer.spread(IN_HINDSIGHT)];
  const keys = unique([...stood.keys(), ...arrived.keys()]);
  const possible = await tracer.pastBreaks(unique(keys.map(datasetKeyOf)));

  const assets = inNameOrder(await reader.all(unique([...keys, ...possible.keys()]), NOW));
  const exposures = assets.map((asset): Exposure => {
    const spells = mergePeriods([...(arrived.get(asset.key) ?? []), ...(stood.get(asset.key) ?? [])], () => '');
    const [first, last, edge] = [spells[0], spells.at(-1), possible.get(asset.key) as ReadEdge];
    if (!first || !last) return { asset, status: 'POSSIBLE', since: edge.since, from: upstream ? edge.to : edge.from };
    const status = asset.presentLabels.includes(labelOf('tag', tag)) ? 'HOLDS' : 'RECEIVED';
    return {
      asset,
      status,
      since: first.since,
      until: status === 'HOLDS' || last.until === FOREVER ? undefined : last.until,
      from: first.from,
    };
  });
  return exposures.sort(by(({ status }) => STATUSES.indexOf(status)));
}
