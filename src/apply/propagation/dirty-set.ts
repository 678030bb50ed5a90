import { getOrAdd } from '../../base/collections.js';
import type { Cause } from '../../model/feed/cause.js';
import type { Label } from '../../model/labels/labels.js';

/** The keys of assets to look at again, each with the first fact that made it dirty. */
export class DirtyKeys extends Map<string, Cause> {
  mark(key: string, cause: Cause): void {
    getOrAdd(this, key, () => cause);
  }
}

/** How what is declared on one asset has changed. */
export interface Redeclaration {
  before: readonly Label[];
  after: readonly Label[];
  barriers: readonly string[];
}

/** Where propagation starts: the assets whose labels may be wrong, for each direction in which labels travel. */
export class Frontier {
  readonly downstream = new DirtyKeys();
  readonly upstream = new DirtyKeys();

  asset(key: string, cause: Cause): void {
    this.edge(key, key, cause);
  }

  edge(from: string, to: string, cause: Cause): void {
    this.downstream.mark(to, cause);
    this.upstream.mark(from, cause);
  }

  include({ downstream, upstream }: Frontier): void {
    for (const [key, cause] of downstream) this.downstream.mark(key, cause);
    for (const [key, cause] of upstream) this.upstream.mark(key, cause);
  }
}

/** The assets whose labels a step's writes may have made wrong. */
export class DirtySet {
  /** Columns and jobs. A job is treated as a column without edges. */
  readonly columns = new Frontier();
  /** Assets where only possible tags may be wrong, including datasets and their `AnyColumn` nodes. */
  readonly possible = new Frontier();
  /** Datasets whose own labels or live columns changed. */
  readonly rollUps = new DirtyKeys();
  readonly redeclared = new Map<string, Redeclaration>();
}
