// Finds the paths of a possible tag: back over a doubt to where the tag is certain, and on to its declaration.
import { by, flatMapAll } from '../../base/collections.js';
import { collect } from '../../base/iterators.js';
import { assetKeyOf, isAnyColumnKey } from '../../model/graph/state.js';
import { asCertain, asPossible, isPossible, type Label, nameOf } from '../../model/labels/labels.js';
import { endOn, type ReadEdge, type Side } from '../reader/edges.js';
import type { Moment } from '../reader/moment.js';
import { type Asset, isA, type Reader } from '../reader/reader.js';
import { pathBack, type Visit, walk } from '../reader/walk.js';
import { columnPaths, datasetPaths, type OriginPath } from './certain-paths.js';
import type { PropagationRules } from './definitions.js';
import { sourceSide } from './fixed-point.js';
import { isLineageEdge, type LabelEdge, labelEdgesOn } from './label-edges.js';
import { doubtedLabelsOf, heldTags, labelsOf, rulesAt } from './labelling.js';

/** The lineage edges of a path. An edge from an `anyColumnKey` is shown as starting at the dataset. */
function shownEdges(edges: readonly LabelEdge[]): ReadEdge[] {
  return edges.filter(isLineageEdge).map((edge) => ({ ...edge, from: assetKeyOf(edge.from) }));
}

/** Finds the paths of one possible tag, at one moment. */
class PossiblePaths {
  private readonly side: Side;
  private readonly edgesOf: (key: string) => Promise<LabelEdge[]>;

  constructor(
    private readonly reader: Reader,
    private readonly rules: PropagationRules,
    private readonly label: Label,
    private readonly moment: Moment,
  ) {
    this.side = sourceSide(rules, label);
    this.edgesOf = labelEdgesOn(reader, this.side, moment);
  }

  /** Walks back from assets through all that have the possible tag, to where it was certain or was another tag. */
  async *paths(keys: readonly string[]): AsyncGenerator<OriginPath> {
    const carriers = (key: string): Promise<LabelEdge[]> => this.bringing(key, this.label);
    const starts = await flatMapAll(keys, async (key) => ((await this.has(key, this.label)) ? [key] : []));
    const tag = asCertain(this.label);
    const origins = [tag, ...this.rules.unmasked(tag).flatMap((one) => [one, asPossible(one)])];
    for await (const level of walk(starts, this.side, carriers)) {
      const found = await flatMapAll(level, (visit) => flatMapAll(origins, (origin) => this.beginning(visit, origin)));
      yield* found.sort(by((originPath) => originPath.path().length));
    }
  }

  private async beginning(visit: Visit<LabelEdge>, origin: Label): Promise<OriginPath[]> {
    const { reader, rules, moment } = this;
    return flatMapAll(await this.bringing(visit.key, origin), async (edge) => {
      const key = endOn(this.side, edge);
      const source = await this.assetAt(key);
      const paths = isPossible(origin)
        ? new PossiblePaths(reader, rules, origin, moment).paths([key])
        : isA('column', source)
          ? columnPaths(reader, [source], origin)
          : datasetPaths(reader, source, origin, () => true);
      return (await collect(paths)).map((originPath) => ({
        ...originPath,
        doubt: originPath.doubt ?? { label: this.label, start: visit.key, edge: shownEdges([edge])[0] as ReadEdge },
        path: () => [...originPath.path(), ...shownEdges([edge, ...pathBack(visit)])],
      }));
    });
  }

  /** The edges over which the label `origin` at the other end becomes the possible tag at this asset. */
  private async bringing(key: string, origin: Label): Promise<LabelEdge[]> {
    const edges = (await this.edgesOf(key)).filter(({ type, carries }) =>
      this.rules.across(origin, carries, type === 'MAY_FEED').includes(this.label),
    );
    return flatMapAll(edges, async (edge) => ((await this.has(endOn(this.side, edge), origin)) ? [edge] : []));
  }

  private async has(key: string, label: Label): Promise<boolean> {
    const { reader } = this;
    // An AnyColumn node is no asset. Its dataset and columns are checked next, so the walk goes on.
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
export async function* possiblePaths(
  reader: Reader,
  keys: readonly string[],
  label: Label,
  moment: Moment,
): AsyncGenerator<OriginPath> {
  yield* new PossiblePaths(reader, await rulesAt(reader, moment), label, moment).paths(keys);
}
