// The part of the graph that a proof is about. It follows columns where they are known, and datasets past a blind edge.
import { flatMapAll, groupBy, mapAll } from '../../base/collections.js';
import { timeOf } from '../../base/stamp.js';
import { CARRIES } from '../../model/facts/reports.js';
import { datasetKeyOf, type EdgeType, isColumnKey } from '../../model/graph/state.js';
import { labelOf } from '../../model/labels/labels.js';
import { rulesAt } from '../../query/labels/labelling.js';
import { declarationsOfTag } from '../../query/labels/origins.js';
import { claimsBehind } from '../../query/lineage/last-seen.js';
import { detailOf, edgesOn, endOn, opposite, type ReadEdge } from '../../query/reader/edges.js';
import { liveColumnsOf } from '../../query/reader/find.js';
import { instant } from '../../query/reader/moment.js';
import type { Dataset, Reader } from '../../query/reader/reader.js';
import { closure } from '../../query/reader/walk.js';
import type { ProofQuery } from './query.js';
import type { SizeBudget } from './size-budget.js';

export class Region {
  /** The depth of each asset, by its key. */
  readonly members = new Map<string, number>();
  readonly edges = new Set<ReadEdge>();
  /** In a proof of a run, the edges that the run itself reported. */
  readonly ofRun = new Set<ReadEdge>();
  /** The members that column lineage leads to. */
  traced = new Set<string>();
  truncated = false;

  constructor(
    private readonly reader: Reader,
    private readonly query: ProofQuery,
  ) {}

  async explore(budget: SizeBudget): Promise<void> {
    const { members, query } = this;
    const { side, question, starts } = query;
    const startKeys = starts.map(({ key }) => key);
    const expanded = new Set(startKeys);
    for (const key of expanded) members.set(key, 0);
    for (let [level, depth] = [[...expanded], 1]; level.length > 0 || depth === 1; depth += 1) {
      const found = await flatMapAll(level, (key) => this.edgesFrom(key));
      if (depth > (question.depth ?? Number.POSITIVE_INFINITY)) {
        this.truncated = found.some((edge) => !this.edges.has(edge));
        break;
      }
      const known = this.edges.size;
      for (const edge of found) this.edges.add(edge);
      budget.spendItems(level.length + this.edges.size - known);
      const reached = [
        ...(await mapAll(found, async (edge) => ({ key: endOn(side, edge), goesOn: await this.goesOn(edge) }))),
        ...(depth === 1 ? await this.readByRun(found) : []).map((key) => ({ key, goesOn: true })),
      ];
      level = [];
      for (const { key, goesOn } of reached) {
        if (!members.has(key)) members.set(key, depth);
        if (goesOn && !expanded.has(key)) level.push(key);
        if (goesOn) expanded.add(key);
      }
    }
    const traceable = [...this.edges].filter(({ blind }) => !blind);
    const leaving = groupBy(traceable, (edge) => endOn(opposite(side), edge));
    this.traced = new Set(await closure(startKeys, side, async (key) => leaving.get(key) ?? []));
  }

  private edgesOf(type: EdgeType, key: string): Promise<ReadEdge[]> {
    const { side, moment } = this.query;
    return edgesOn(this.reader, { side, types: [type], moment })(key);
  }

  private async edgesFrom(key: string): Promise<ReadEdge[]> {
    const { kind } = this.query.question;
    const [own, between, whole] = await Promise.all([
      isColumnKey(key) ? this.edgesOf('FEEDS', key) : [],
      this.edgesOf('FLOWS', datasetKeyOf(key)),
      kind === 'DATASET' || kind === 'RUN' ? this.edgesOf('SHAPES', key) : [],
    ]);
    const edges = [
      ...own,
      ...(kind === 'TAG' && isColumnKey(key) ? await this.oldRowsFrom(key) : []),
      ...between.filter(({ blind }) => blind || !isColumnKey(key)),
      ...whole.filter(({ to }) => !isColumnKey(to)),
    ];
    return flatMapAll(edges, async (edge) => ((await this.isRelevant(edge)) ? [edge] : []));
  }

  /** The edges that ended before the period, and whose rows are still there at its end. */
  private async oldRowsFrom(key: string): Promise<ReadEdge[]> {
    const { side, moment, question } = this.query;
    const rules = await rulesAt(this.reader, moment);
    const label = labelOf('tag', question.tag ?? '');
    const isPresumed = [label, ...rules.unmasked(label)].some((one) => rules.routeOf(one).crosses & CARRIES.presumed);
    const edges = await edgesOn(this.reader, { side, types: ['RETAINS'], moment: instant(moment.at) })(key);
    return edges.filter(({ until, carries }) => until <= moment.since && (isPresumed || carries !== CARRIES.presumed));
  }

  /** Upstream of a run, other runs' writes to its outputs are left out, unless the run also read that output. */
  private async isRelevant(edge: ReadEdge): Promise<boolean> {
    const { run, side } = this.query;
    const isTarget = ({ key }: { key: string }): boolean => key === datasetKeyOf(edge.to);
    if (!run || side === 'DOWNSTREAM' || !run.outputs.some(isTarget)) return true;
    if (edge.job === run.run.job.key && (await this.isAssertedByRun(edge))) this.ofRun.add(edge);
    return this.ofRun.has(edge) || run.inputs.some(isTarget);
  }

  private async isAssertedByRun(edge: ReadEdge): Promise<boolean> {
    const { key, span = ['', ''] } = this.query.run?.run ?? {};
    if ((await detailOf(this.reader, edge)).renamedBy === key) return true;
    for (const log of await claimsBehind(this.reader, edge, timeOf(span[0]))) {
      for await (const { run, stamp } of log) {
        if (run === key) return true;
        if (stamp < span[0]) break;
      }
    }
    return false;
  }

  /** A run's inputs, with all columns of each input for which the run gave no column lineage. */
  private async readByRun(found: readonly ReadEdge[]): Promise<string[]> {
    const { run, side } = this.query;
    const described = new Set(found.filter(({ blind }) => !blind).map(({ from }) => datasetKeyOf(from)));
    return flatMapAll(run && side === 'UPSTREAM' ? run.inputs : [], async (input) => {
      const columns = described.has(input.key) ? [] : await liveColumnsOf(this.reader, input as Dataset);
      return [input, ...columns].map(({ key }) => key);
    });
  }

  /** A proof of a tag shows the edge that stops the tag, and does not go past it. */
  private async goesOn(edge: ReadEdge): Promise<boolean> {
    const { question, side, moment } = this.query;
    if (question.tag === undefined || edge.type !== 'FEEDS') return true;
    const [rules, label] = [await rulesAt(this.reader, moment), labelOf('tag', question.tag)];
    const crosses = [label, ...rules.unmasked(label)].reduce((bits, one) => bits | rules.routeOf(one).crosses, 0);
    if (rules.routeOf(label).upstream !== (side === 'UPSTREAM')) return true;
    const blocks = declarationsOfTag(await this.reader.get(endOn(side, edge), moment), question.tag, 'block');
    return (
      (edge.carries & crosses) !== 0 && !blocks.some(({ since, until }) => since <= moment.since && moment.at < until)
    );
  }
}
