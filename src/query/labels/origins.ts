import { by, flatMapAll, uniqueBy } from '../../base/collections.js';
import { meets } from '../../base/time.js';
import type { Declaration } from '../../model/graph/state.js';
import { statement } from '../../store/neo4j/statements.js';
import type { Moment } from '../reader/moment.js';
import { type Asset, isA, type Reader } from '../reader/reader.js';

const DECLARING = statement<{ detail: string; labels: string[] }>('query/catalog/declaring');

/** An asset's own declarations or blocks of a tag, at any time. */
export function declarationsOfTag({ state }: Pick<Asset, 'state'>, tag: string, kind: 'tag' | 'block'): Declaration[] {
  return state.declarations.filter((declaration) => declaration.kind === kind && declaration.name === tag);
}

/** The datasets and columns that a tag was declared on at any time of a moment, with the columns of those datasets. */
export async function originsOfTag(reader: Reader, tag: string, moment: Moment): Promise<Asset[]> {
  const rows = await reader.cypher.run(DECLARING, { json: `"name":${JSON.stringify(tag)}` });
  const keys = rows.map(({ detail, labels }) => reader.admit(detail, labels));
  const candidates = await reader.all(keys, moment);
  const declaring = candidates.filter((asset) =>
    declarationsOfTag(asset, tag, 'tag').some((period) => meets(period, moment)),
  );
  const all = await flatMapAll(declaring, async (asset) => [
    asset,
    ...(isA('dataset', asset) ? await reader.columnsOf(asset) : []),
  ]);
  return uniqueBy(all, ({ key }) => key).sort(by(({ key }) => key));
}
