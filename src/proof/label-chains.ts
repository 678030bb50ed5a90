// Why each asset of a proof has its labels: one shortest chain from a declaration, shared wherever it can be.
import { flatMapAll, getOrAdd, groupBy, mapAll, required } from '../common/collections.js';
import { isColumnKey } from '../graph/state.js';
import { edgeTypesOf } from '../labels/definitions.js';
import { sourceSide } from '../labels/fixed-point.js';
import { declaredOn, labelsOf, rulesAt } from '../labels/labelling.js';
import type { Grant, Label } from '../labels/labels.js';
import { maskingsInto } from '../labels/certain-trails.js';
import { EDGE_ORDER, edgesOn, endOn, opposite, type ReadEdge } from '../reading/edges.js';
import { liveColumnsOf } from '../reading/find.js';
import type { Moment } from '../reading/moment.js';
import type { Asset, Dataset, Reader } from '../reading/reader.js';
import { closure, walk } from '../reading/walk.js';
import type { Allowance } from './allowance.js';

export interface Link {
  label: Label;
  key: string;
  grant?: Grant;
  from?: Link;
  edge?: ReadEdge;
}

class Chain {
  /** Each after the one that it comes from. */
  readonly links = new Map<string, Link>();
  /** Where it starts as the masked form of another tag. Those links come from that tag's chain. */
  readonly maskings: { link: Link; tag: Label; source: string }[] = [];

  constructor(
    private readonly reader: Reader,
    private readonly label: Label,
    private readonly moment: Moment,
  ) {}

  async explain(holders: readonly Asset[]): Promise<void> {
    const { label, links } = this;
    const held = new Set(holders.map(({ key }) => key));
    const datasets = holders.filter(({ key }) => !isColumnKey(key));
    const through = await mapAll(datasets, async (dataset) =>
      this.grantOn(dataset) ? undefined : this.columnOf(dataset, held),
    );
    await this.explainColumns([...[...held].filter(isColumnKey), ...through.filter((key) => key !== undefined)]);
    for (const [index, dataset] of datasets.entries()) {
      links.set(dataset.key, {
        label,
        key: dataset.key,
        grant: this.grantOn(dataset),
        from: links.get(through[index] ?? ''),
      });
    }
  }

  private grantOn(asset: Asset): Grant | undefined {
    return declaredOn(asset).grants.find(({ label }) => label === this.label);
  }

  private async has(key: string): Promise<boolean> {
    return (await labelsOf(this.reader, await this.reader.get(key, this.moment))).includes(this.label);
  }

  /** One that gives a dataset the label, and that the proof has anyway if possible. */
  private async columnOf(dataset: Asset, held: ReadonlySet<string>): Promise<string> {
    const columns = await liveColumnsOf(this.reader, dataset as Dataset);
    const having = await flatMapAll(columns, async ({ key }) => ((await this.has(key)) ? [key] : []));
    return required(having.find((key) => held.has(key)) ?? having[0], 'a column with the label of its dataset');
  }

  private async explainColumns(keys: readonly string[]): Promise<void> {
    const { reader, label, moment } = this;
    const rules = await rulesAt(reader, moment);
    const side = sourceSide(rules, label);
    const edgesOf = edgesOn(reader, { side, types: edgeTypesOf(rules.routeOf(label).crosses), moment });
    const [grants, carriers] = [new Map<string, Grant>(), [] as ReadEdge[][]];
    const maskings = new Map<string, { edge: ReadEdge; tag: Label }>();
    await closure(keys, side, async (key) => {
      const column = await reader.get(key, moment);
      const grant = this.grantOn(column);
      const [masking] = grant ? [] : await maskingsInto(reader, column, label);
      if (grant) grants.set(key, grant);
      if (masking) maskings.set(key, masking);
      const crossing =
        grant || masking ? [] : (await edgesOf(key)).filter(({ carries }) => carries & rules.routeOf(label).crosses);
      const edges = await flatMapAll(crossing, async (edge) => ((await this.has(endOn(side, edge))) ? [edge] : []));
      carriers.push(edges);
      return edges;
    });

    const onward = groupBy(carriers.flat().sort(EDGE_ORDER), (edge) => endOn(side, edge));
    const all = new Map<string, Link>();
    const origins = [...grants.keys(), ...maskings.keys()].sort();
    for await (const level of walk(origins, opposite(side), async (key) => onward.get(key) ?? [])) {
      for (const { key, via } of level) {
        const { edge } = via ?? maskings.get(key) ?? {};
        all.set(key, { label, key, grant: grants.get(key), from: via && all.get(via.previous.key), edge });
      }
    }
    const needed = new Set(keys.map((key) => required(all.get(key), `the origin of ${label}`)));
    for (const { from } of needed) if (from) needed.add(from);
    for (const link of [...all.values()].filter((one) => needed.has(one))) {
      this.links.set(link.key, link);
      const masking = maskings.get(link.key);
      if (masking) this.maskings.push({ link, tag: masking.tag, source: masking.edge.from });
    }
  }
}

/** `assets` are read for one instant. */
export async function labelChains(
  reader: Reader,
  assets: readonly Asset[],
  moment: Moment,
  allowance: Allowance,
): Promise<Link[]> {
  const holders = new Map<Label, Asset[]>();
  for (const { asset, labels } of await mapAll(assets, async (one) => ({
    asset: one,
    labels: await labelsOf(reader, one),
  }))) {
    for (const label of labels) getOrAdd(holders, label, () => []).push(asset);
  }
  const rules = await rulesAt(reader, moment);
  const isForm = (label: Label): boolean => rules.unmasked(label).length > 0;
  const explained = async (labels: Label[]): Promise<Map<Label, Chain>> => {
    const chains = new Map(labels.sort().map((label) => [label, new Chain(reader, label, moment)]));
    for (const [label, chain] of chains) {
      await chain.explain(holders.get(label) ?? []);
      allowance.spendItems(chain.links.size);
    }
    return chains;
  };
  // A form tells which columns its tag must be explained on, and is listed after that.
  const forms = [...(await explained([...holders.keys()].filter(isForm))).values()];
  const maskings = forms.flatMap((chain) => chain.maskings);
  for (const { tag, source } of maskings) getOrAdd(holders, tag, () => []).push(await reader.get(source, moment));
  const plain = await explained([...holders.keys()].filter((label) => !isForm(label)));
  for (const { link, tag, source } of maskings) link.from = plain.get(tag)?.links.get(source);
  return [...plain.values(), ...forms].flatMap(({ links }) => [...links.values()]);
}
