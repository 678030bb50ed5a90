import { difference, flatMapAll, mapAll, unique } from '../../base/collections.js';
import { canonical } from '../../model/facts/content.js';
import { type LabelSort, namesOf } from '../../model/labels/labels.js';
import { labelsOf, possibleTagsOf } from '../labels/labelling.js';
import { detailOf, edgesOn, type ReadEdge } from '../reader/edges.js';
import { inNameOrder } from '../reader/find.js';
import type { Moment } from '../reader/moment.js';
import type { Asset, Reader } from '../reader/reader.js';
import { type GraphBounds, LineageGraph } from './graph.js';

export interface LabelDifference {
  asset: Asset;
  name: string;
}

interface View {
  graph: LineageGraph;
  moment: Moment;
}

export type GainOrLoss = 'gained' | 'lost';

/** The graph around one asset at two times. */
export class LineageDiff {
  private constructor(
    private readonly reader: Reader,
    private readonly before: View,
    private readonly after: View,
  ) {}

  static async between(
    reader: Reader,
    key: string,
    moments: [Moment, Moment],
    bounds: GraphBounds,
  ): Promise<LineageDiff> {
    const [before, after] = await mapAll(moments, async (moment) => ({
      moment,
      graph: await LineageGraph.around(reader, await reader.get(key, moment), moment, bounds),
    }));
    return new LineageDiff(reader, before as View, after as View);
  }

  get truncated(): boolean {
    return this.before.graph.truncated || this.after.graph.truncated;
  }

  /** An edge counts only if it did not hold at the other time, not if it merely lay outside that graph. */
  async edges(outcome: GainOrLoss): Promise<ReadEdge[]> {
    const [having, lacking] = this.ordered(outcome);
    return flatMapAll(await having.graph.edges(), async (edge) => {
      const edgesInto = edgesOn(this.reader, { side: 'UPSTREAM', types: [edge.type], moment: lacking.moment });
      const others = await edgesInto(edge.to);
      const matches = others.filter(({ from, job }) => from === edge.from && job === edge.job);
      const [meaning, ...meanings] = await mapAll([edge, ...matches], (each) => this.meaningOf(each));
      return meanings.includes(meaning as string) ? [] : [edge];
    });
  }

  async labels(sort: LabelSort, outcome: GainOrLoss): Promise<LabelDifference[]> {
    const { reader } = this;
    const [having, lacking] = this.ordered(outcome);
    const keys = unique([...this.before.graph.members.keys(), ...this.after.graph.members.keys()]);
    const namesThen = async (asset: Asset): Promise<string[]> => {
      if (asset.state.since > asset.moment.at) return [];
      return sort === 'possible' ? possibleTagsOf(reader, asset) : namesOf(await labelsOf(reader, asset), sort);
    };
    return flatMapAll(inNameOrder(await reader.all(keys, having.moment)), async (asset) => {
      const [has, had] = await Promise.all([namesThen(asset), reader.get(asset.key, lacking.moment).then(namesThen)]);
      return difference(has, had).map((name) => ({ asset, name }));
    });
  }

  private ordered(outcome: GainOrLoss): [having: View, lacking: View] {
    return outcome === 'gained' ? [this.after, this.before] : [this.before, this.after];
  }

  private async meaningOf(edge: ReadEdge): Promise<string> {
    const { transformations, declaration } = await detailOf(this.reader, edge);
    return canonical([edge.carries, transformations, Boolean(declaration)]);
  }
}
