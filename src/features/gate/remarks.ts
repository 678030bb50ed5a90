import { isDefined, unique } from '../../base/collections.js';
import type { PathStep, Target } from '../../model/graph/target.js';
import { namesOf } from '../../model/labels/labels.js';
import type { DraftRemark, Location, Remark, Verdict } from '../../query/checks/checks.js';
import { stepsOf, targetOf } from '../../query/lineage/path.js';
import type { ReadEdge } from '../../query/reader/edges.js';
import type { Asset, Reader } from '../../query/reader/reader.js';
import { datasetsReached } from '../../rules/findings/breaking.js';
import { answerableFor } from '../../rules/findings/read.js';

const MOST_DOWNSTREAM = 50;

/** Builds the remarks of a check, each with the owners of its asset and the file and line that it is about. */
export class RemarkBuilder {
  constructor(
    private readonly reader: Reader,
    private readonly locations: ReadonlyMap<string, Location>,
  ) {}

  /** The file and line of the first of the assets that the change mentions. */
  locationOf(assets: readonly Asset[]): Location | undefined {
    const names = assets.flatMap(({ container }) => (container.kind === 'dataset' ? container.names : []));
    return names.map(({ key }) => this.locations.get(key)).find(isDefined);
  }

  async on(
    asset: Asset,
    kind: Remark['kind'],
    verdict: Verdict,
    message: string,
    path: PathStep[] = [],
  ): Promise<Remark> {
    const located = (step: Target): Location | undefined =>
      this.reader.naming
        .candidates(step.kind, step)
        .map(({ key }) => this.locations.get(key))
        .find(isDefined);
    const location = this.locationOf([asset]) ?? path.map(located).findLast(isDefined);
    const owners = answerableFor(this.reader, asset);
    return { kind, verdict, message, target: targetOf(asset), owners, path, ...location };
  }

  /** A remark on a reader that would break. It also names what is made from that, and the owners of those. */
  async broken(asset: Asset, message: string, edges: readonly ReadEdge[] = []): Promise<DraftRemark> {
    const remark = await this.on(asset, 'BROKEN_READER', 'FAIL', message, await stepsOf(this.reader, edges, asset));
    const details = async (): Promise<Partial<Remark>> => {
      const reached = (await datasetsReached(this.reader, [asset])).map(({ dataset }) => dataset);
      const datasets = reached.filter(({ state }) => state.environment === undefined);
      const labels = new Set(datasets.flatMap(({ presentLabels }) => presentLabels));
      return {
        owners: unique([...remark.owners, ...namesOf(labels, 'owner')]),
        downstream: datasets.slice(0, MOST_DOWNSTREAM).map(({ state }) => state.name),
      };
    };
    return { ...remark, details };
  }
}
