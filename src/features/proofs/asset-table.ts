// Numbers a proof's datasets and assets, and shows how the names of each dataset are joined.

import { MERGE } from '../../apply/identity/links.js';
import { by, indexBy, mapAll, required, uniqueBy } from '../../base/collections.js';
import { timeOf } from '../../base/stamp.js';
import { formatTime, jointLife, removedAt } from '../../base/time.js';
import type { Name } from '../../model/facts/reports.js';
import type { DatasetState } from '../../model/graph/state.js';
import { isSeries } from '../../model/identity/parts.js';
import { subjectsOf } from '../../query/lineage/neighbours.js';
import { inNameOrder } from '../../query/reader/find.js';
import type { Moment } from '../../query/reader/moment.js';
import type { Asset, Reader } from '../../query/reader/reader.js';
import type { ProofAsset, ProofDataset } from '../../verifier/format.js';
import { Names } from '../../verifier/names.js';
import type { Citations } from './citations.js';
import type { Region } from './region.js';

export function plainName({ namespace, name }: Name): Name {
  return { namespace, name };
}

/** Lists the links in an order in which each joins one more name, starting from the name that is shown. */
async function datasetOf(reader: Reader, citations: Citations, state: DatasetState): Promise<ProofDataset> {
  const subjects = indexBy(state.links.length > 0 ? await subjectsOf(reader, state) : [], ({ key }) => key);
  const shown = state.names.filter(({ namespace, name }) => namespace === state.namespace && name === state.name);
  const joined = new Set(shown.map(({ key }) => key));
  const needed: DatasetState['links'] = [];
  for (const key of joined) {
    for (const link of state.links.filter(({ from, to }) => from === key || to === key)) {
      if (!joined.has(link.from) || !joined.has(link.to)) needed.push(link);
      joined.add(link.from).add(link.to);
    }
  }
  const links = await mapAll(needed, async ({ from, to, type }) => {
    const [source, target] = [required(subjects.get(from), 'a name'), required(subjects.get(to), 'a name')];
    const link = target.links.find((other) => other.other === from && other.type === type && other.incoming);
    if (link?.implied) return { from: plainName(source), to: plainName(target) };
    const stamp = required(link?.incoming, 'a link');
    const position = (type === MERGE && (await citations.commandAt(timeOf(stamp)))) || (await citations.stamped(stamp));
    return { from: plainName(source), to: plainName(target), fact: await citations.cite(position) };
  });
  const series = state.names.filter(isSeries).map(plainName);
  return { ...plainName(state), links, series: series.length > 0 ? series : undefined };
}

export class AssetTable {
  readonly names: Names;
  private readonly indexes: Map<string, number>;

  private constructor(
    reader: Reader,
    readonly keys: readonly string[],
    readonly datasets: ProofDataset[],
    readonly assets: ProofAsset[],
  ) {
    this.names = new Names(datasets, reader.naming.rules);
    this.indexes = new Map(keys.map((key, index) => [key, index]));
  }

  /** Numbers the assets nearest first, and then by name. */
  static async of(
    reader: Reader,
    citations: Citations,
    region: Region,
    keys: Set<string>,
    moment: Moment,
  ): Promise<AssetTable> {
    const all = inNameOrder(await reader.all(keys, moment)).sort(
      by(({ key }) => region.members.get(key) ?? Number.POSITIVE_INFINITY),
    );
    const states = all.map(({ container }) => container as DatasetState);
    const holders = uniqueBy(states, ({ key }) => key);
    const numbers = new Map(holders.map(({ key }, index) => [key, index]));
    const assetOf = (asset: Asset): ProofAsset => {
      const depth = region.members.get(asset.key);
      const dropped = asset.state.kind === 'column' ? removedAt(asset.state.life, moment.at) : null;
      // A column that was dropped at the instant that it appeared was never live together with its table.
      const removed = removedAt(jointLife(asset.state.life, asset.container.life), moment.at) ?? dropped;
      return {
        dataset: numbers.get(asset.container.key) as number,
        column: asset.state.kind === 'column' ? asset.state.name : undefined,
        depth,
        pastBreak: (depth !== undefined && !region.traced.has(asset.key)) || undefined,
        removedAt: removed === null ? undefined : formatTime(removed),
        dropped: dropped !== null || undefined,
      };
    };
    const datasets = await mapAll(holders, (container) => datasetOf(reader, citations, container));
    const orderedKeys = all.map(({ key }) => key);
    return new AssetTable(reader, orderedKeys, datasets, all.map(assetOf));
  }

  indexOf(key: string): number {
    return required(this.indexes.get(key), `the asset ${key}`);
  }

  assetOf(key: string): ProofAsset {
    return this.assets[this.indexOf(key)] as ProofAsset;
  }
}
