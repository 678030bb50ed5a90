import { isDefined } from '../../base/collections.js';
import type { PathStep, Target } from '../../model/graph/target.js';
import type { Location, Remark, Verdict } from '../../query/checks/checks.js';
import { targetOf } from '../../query/lineage/path.js';
import type { Asset, Reader } from '../../query/reader/reader.js';
import { answerableFor } from '../../rules/findings/read.js';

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
}
