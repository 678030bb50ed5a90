import { getOrAdd } from '../../base/collections.js';
import type { Cause } from '../../model/feed/cause.js';
import type { Label } from '../../model/labels/labels.js';

/** Keys, each with the first fact that bore on it. */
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

/** Where labels of one layer of the graph may be wrong, for those that travel each way. */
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

/** What a step's writes leave for propagation to look at. */
export class DirtySet {
  /** Jobs are here too, as columns without edges. */
  readonly columns = new Frontier();
  /** Where only possible tags may be wrong. Datasets are here too, and the nodes for any of their columns. */
  readonly possible = new Frontier();
  /** Datasets whose own labels or live columns changed. */
  readonly rollUps = new DirtyKeys();
  readonly redeclared = new Map<string, Redeclaration>();
}
