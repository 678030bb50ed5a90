// The ways back from a possible tag: over a doubt to where the tag is certain, and on to where it was declared.
import { by, flatMapAll } from '../../base/collections.js';
import { collect } from '../../base/iterators.js';
import { assetKeyOf, isAnyColumnKey } from '../../model/graph/state.js';
import { asCertain, asPossible, isPossible, type Label, nameOf } from '../../model/labels/labels.js';
import { endOn, type ReadEdge, type Side } from '../reader/edges.js';
import type { Moment } from '../reader/moment.js';
import { type Asset, isA, type Reader } from '../reader/reader.js';
import { type Visit, walk, wayBack } from '../reader/walk.js';
import { columnTrails, datasetTrails, type Trail } from './certain-trails.js';
import type { PropagationRules } from './definitions.js';
import { sourceSide } from './fixed-point.js';
import { doubtedLabelsOf, heldTags, labelsOf, rulesAt } from './labelling.js';
import { isEdge, type Way, waysOn } from './ways.js';

/** An edge as it is shown: from a dataset, where it starts at any of its columns. */
function shownEdges(ways: readonly Way[]): ReadEdge[] {
  return ways.filter(isEdge).map((edge) => ({ ...edge, from: assetKeyOf(edge.from) }));
}

/** The ways of one possible tag, at one moment. */
class PossibleTrails {
  private readonly side: Side;
  private readonly waysOf: (key: string) => Promise<Way[]>;

  constructor(
    private readonly reader: Reader,
    private readonly rules: PropagationRules,
    private readonly label: Label,
    private readonly moment: Moment,
  ) {
    this.side = sourceSide(rules, label);
    this.waysOf = waysOn(reader, this.side, moment);
  }

  /** Goes back from assets over all that have the possible tag, to where it was certain or was another tag. */
  async *trails(keys: readonly string[]): AsyncGenerator<Trail> {
    const carriers = (key: string): Promise<Way[]> => this.bringing(key, this.label);
    const starts = await flatMapAll(keys, async (key) => ((await this.has(key, this.label)) ? [key] : []));
    const tag = asCertain(this.label);
    const origins = [tag, ...this.rules.unmasked(tag).flatMap((one) => [one, asPossible(one)])];
    for await (const level of walk(starts, this.side, carriers)) {
      const found = await flatMapAll(level, (visit) => flatMapAll(origins, (origin) => this.beginning(visit, origin)));
      yield* found.sort(by((trail) => trail.path().length));
    }
  }

  private async beginning(visit: Visit<Way>, origin: Label): Promise<Trail[]> {
    const { reader, rules, moment } = this;
    return flatMapAll(await this.bringing(visit.key, origin), async (way) => {
      const key = endOn(this.side, way);
      const source = await this.assetAt(key);
      const trails = isPossible(origin)
        ? new PossibleTrails(reader, rules, origin, moment).trails([key])
        : isA('column', source)
          ? columnTrails(reader, [source], origin)
          : datasetTrails(reader, source, origin, () => true);
      return (await collect(trails)).map((trail) => ({
        ...trail,
        doubt: trail.doubt ?? { label: this.label, start: visit.key, edge: shownEdges([way])[0] as ReadEdge },
        path: () => [...trail.path(), ...shownEdges([way, ...wayBack(visit)])],
      }));
    });
  }

  /** The ways on which a label at the other end becomes the possible tag here. */
  private async bringing(key: string, origin: Label): Promise<Way[]> {
    const ways = (await this.waysOf(key)).filter(({ type, carries }) =>
      this.rules.across(origin, carries, type === 'MAY_FEED').includes(this.label),
    );
    return flatMapAll(ways, async (way) => ((await this.has(endOn(this.side, way), origin)) ? [way] : []));
  }

  private async has(key: string, label: Label): Promise<boolean> {
    const { reader } = this;
    // Only its dataset and columns can tell, and they come next.
    if (isAnyColumnKey(key) && isPossible(label)) return true;
    const asset = await this.assetAt(key);
    if (isPossible(label)) return (await doubtedLabelsOf(reader, asset)).includes(label);
    if (isA('column', asset)) return (await labelsOf(reader, asset)).includes(label);
    return (await heldTags(reader, asset)).includes(nameOf(label));
  }

  private assetAt(key: string): Promise<Asset> {
    return this.reader.get(assetKeyOf(key), this.moment);
  }
}

/** Nearest first. The keys are those of columns, of datasets as a whole, or of any column of a dataset. */
export async function* possibleTrails(
  reader: Reader,
  keys: readonly string[],
  label: Label,
  moment: Moment,
): AsyncGenerator<Trail> {
  yield* new PossibleTrails(reader, await rulesAt(reader, moment), label, moment).trails(keys);
}
