import { chunks, getOrAdd, groupBy } from '../../base/collections.js';
import { because, type Cause, type Why } from '../../model/feed/cause.js';
import { barrierOf, type Label } from '../../model/labels/labels.js';
import { carriesMatching, type PropagationRules, WITHIN_DATASET } from '../../query/labels/definitions.js';
import { type Cypher, runRows } from '../../store/neo4j/database.js';
import { mirrored, type Statement, statement, withoutDoubts } from '../../store/neo4j/statements.js';
import type { DirtyKeys, DirtySet, Frontier } from './dirty-set.js';
import type { LabelChange, LabelDiff } from './label-diff.js';

const FIND_DIRTY = statement<{ key: string; doubted: Label[]; offered: Label[] }>('apply/propagation/find-dirty');
type Flipping = Statement<{ index: number; keys: string[]; fed?: string[] }>;
export const STRIP: Flipping = statement('apply/propagation/strip');
export const SPREAD: Flipping = statement('apply/propagation/spread');

export type Layer = 'certain' | 'possible';

interface Seeds {
  label: Label;
  cause: Cause;
  keys: string[];
}

/** Seeds with the same label and cause share a group, and so one row of parameters. */
function addSeed(groups: Map<string, Seeds>, label: Label, cause: Cause, key: string): void {
  getOrAdd(groups, `${cause.fact} ${cause.why} ${label}`, (): Seeds => ({ label, cause, keys: [] })).keys.push(key);
}

/** Removes the labels that lost their last origin and spreads new ones, starting only from dirty assets. */
export class Propagator {
  constructor(
    readonly cypher: Cypher,
    readonly rules: PropagationRules,
    readonly labelDiff: LabelDiff,
    private readonly redeclared: DirtySet['redeclared'],
  ) {}

  /** `travels` picks the labels to propagate. They must be all certain or all possible, as `layer` says. */
  async propagate(frontier: Frontier, layer: Layer, travels: (label: Label) => boolean): Promise<void> {
    await this.propagateOneWay(frontier.downstream, false, layer, travels);
    if (this.rules.anyFlowsUpstream) await this.propagateOneWay(frontier.upstream, true, layer, travels);
  }

  private async propagateOneWay(
    marks: DirtyKeys,
    upstream: boolean,
    layer: Layer,
    travels: (label: Label) => boolean,
  ): Promise<void> {
    const facing = <Row>(original: Statement<Row>): Statement<Row> => {
      const ofLayer = layer === 'certain' ? withoutDoubts(original) : original;
      return upstream ? mirrored(ofLayer) : ofLayer;
    };
    const applies = (label: Label): boolean => travels(label) && this.rules.routeOf(label).upstream === upstream;
    const [losses, offers] = [new Map<string, Seeds>(), new Map<string, Seeds>()];
    for (const { key, doubted, offered } of await runRows(this.cypher, facing(FIND_DIRTY), [...marks.keys()])) {
      const cause = marks.get(key) as Cause;
      for (const label of doubted.filter(applies)) addSeed(losses, label, this.causeOfLoss(key, label, cause), key);
      for (const label of offered.filter(applies)) addSeed(offers, label, cause, key);
    }
    const stripped = await this.flip(facing(STRIP), [...losses.values()], false);
    await this.flip(facing(SPREAD), [...offers.values(), ...stripped], true);
  }

  /** The reason that the feed gives if an asset loses a label. Assets downstream of it get the same reason. */
  private causeOfLoss(key: string, label: Label, cause: Cause): Cause {
    const { before = [], barriers = [] } = this.redeclared.get(key) ?? {};
    if (before.includes(label)) return because(cause, 'WITHDRAWN');
    if (barriers.includes(barrierOf(label))) return because(cause, 'BLOCKED');
    const isLoss = cause.why !== undefined && cause.why !== 'DECLARED' && cause.why !== 'INHERITED';
    return isLoss ? cause : because(cause, 'EDGE_ENDED');
  }

  /** Runs `strip` or `spread`. A strip returns the assets that another path may still give the label. */
  private async flip(flipping: Flipping, seeds: readonly Seeds[], added: boolean): Promise<Seeds[]> {
    const rows = seeds.flatMap(({ label, keys }, index) => {
      const crosses = carriesMatching(this.rules.routeOf(label).crosses);
      return chunks(keys, 10_000).map((some) => ({ index, label, barrier: barrierOf(label), crosses, keys: some }));
    });
    const flips = seeds.map(({ label, cause }) => {
      const flipOf = (why: Why): LabelChange => ({ label, added, cause: added ? because(cause, why) : cause });
      return { inherited: flipOf('INHERITED'), declared: flipOf('DECLARED') };
    });
    return (await runRows(this.cypher, flipping, rows, { within: WITHIN_DATASET })).map(({ index, keys, fed = [] }) => {
      const { label, cause } = seeds[index] as Seeds;
      const { inherited, declared } = flips[index] as (typeof flips)[number];
      const isDeclared = (key: string): boolean => added && Boolean(this.redeclared.get(key)?.after.includes(label));
      for (const [own, some] of groupBy(keys, isDeclared)) this.labelDiff.record(some, own ? declared : inherited);
      return { label, cause, keys: fed };
    });
  }
}
