import { chunks, getOrAdd } from '../common/collections.js';
import type { Cause } from '../graph/step.js';
import { carriagesOf, type Rules } from '../labels/definitions.js';
import { barrierOf, type Label } from '../labels/labels.js';
import { type Cypher, runRows } from '../neo4j/database.js';
import { mirrored, type Statement, statement } from '../neo4j/statements.js';
import type { Flip, Ledger } from './ledger.js';
import type { Frontier, Marks } from './unsettled.js';

const FIND_UNSETTLED = statement<{ key: string; doubted: Label[]; offered: Label[] }>('propagation/find-unsettled');
type Flipping = Statement<{ index: number; keys: string[]; fed?: string[] }>;
export const STRIP: Flipping = statement('propagation/strip');
export const SPREAD: Flipping = statement('propagation/spread');

interface Seeds {
  label: Label;
  cause: Cause;
  keys: string[];
}

class SeedList {
  private readonly groups = new Map<string, Seeds>();

  add(label: Label, cause: Cause, key: string): void {
    getOrAdd(this.groups, `${cause.fact} ${label}`, (): Seeds => ({ label, cause, keys: [] })).keys.push(key);
  }

  get all(): Seeds[] {
    return [...this.groups.values()];
  }
}

/** Brings labels back to their least fixed point, looking only where they may have left it. */
export class Settler {
  constructor(
    private readonly cypher: Cypher,
    private readonly rules: Rules,
    private readonly ledger: Ledger,
  ) {}

  /** `travels` picks the labels that belong to the frontier's layer. */
  async settle(frontier: Frontier, travels: (label: Label) => boolean): Promise<void> {
    await this.settleOneWay(frontier.downstream, false, travels);
    if (this.rules.anyFlowsUpstream) await this.settleOneWay(frontier.upstream, true, travels);
  }

  private async settleOneWay(marks: Marks, upstream: boolean, travels: (label: Label) => boolean): Promise<void> {
    const facing = <Row>(original: Statement<Row>): Statement<Row> => (upstream ? mirrored(original) : original);
    const applies = (label: Label): boolean => travels(label) && this.rules.routeOf(label).upstream === upstream;
    const [doubts, offers] = [new SeedList(), new SeedList()];
    for (const { key, doubted, offered } of await runRows(this.cypher, facing(FIND_UNSETTLED), [...marks.keys()])) {
      for (const label of doubted.filter(applies)) doubts.add(label, marks.get(key) as Cause, key);
      for (const label of offered.filter(applies)) offers.add(label, marks.get(key) as Cause, key);
    }
    const stripped = await this.flip(facing(STRIP), doubts.all, false);
    await this.flip(facing(SPREAD), [...offers.all, ...stripped], true);
  }

  /** Returns the assets that may be due a label again. */
  private async flip(flipping: Flipping, seeds: readonly Seeds[], added: boolean): Promise<Seeds[]> {
    const rows = seeds.flatMap(({ label, keys }, index) => {
      const crosses = carriagesOf(this.rules.routeOf(label).crosses);
      return chunks(keys, 10_000).map((some) => ({ index, label, barrier: barrierOf(label), crosses, keys: some }));
    });
    const flips = seeds.map(({ cause }): Flip => ({ added, cause }));
    return (await runRows(this.cypher, flipping, rows)).map(({ index, keys, fed = [] }) => {
      const { label, cause } = seeds[index] as Seeds;
      this.ledger.record(keys, label, flips[index] as Flip);
      return { label, cause, keys: fed };
    });
  }
}
