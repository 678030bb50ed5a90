import { getOrAdd } from '../../base/collections.js';
import { statement, withoutDoubts } from '../../store/neo4j/statements.js';
import { type Side, variantFor } from '../reader/edges.js';
import type { Moment } from '../reader/moment.js';
import type { NodeRow, Reader } from '../reader/reader.js';
import { carriesMatching, WITHIN_DATASET } from './definitions.js';
import type { RegionMember } from './fixed-point.js';

const LABEL_REGION = statement<{
  starts: [id: number, key: string][];
  edges: [column: number, source: number, carries: number, isDoubt: boolean][];
  declaring: [id: number, ...NodeRow][];
  datasets: NodeRow[];
}>('query/lineage/label-region');

/** All that some columns' labels could have come from. */
export interface ColumnRegion {
  /** The keys of the columns that were asked about or have declarations. The reader has loaded these. */
  named: Set<string>;
  /** The sources of each column. A column that is not in `named` goes by its node's id. */
  sourcesOf: Map<string, RegionMember['sources']>;
}

/** Follows the edges that have one of the bits of `crosses`, in one statement. */
export async function readColumnRegion(
  reader: Reader,
  keys: string[],
  { side, moment, crosses, withDoubts }: { side: Side; moment: Moment; crosses: number; withDoubts: boolean },
): Promise<ColumnRegion> {
  const parameters = {
    keys,
    at: moment.at,
    since: moment.since,
    crosses: carriesMatching(crosses),
    within: WITHIN_DATASET,
    needsDoubt: withDoubts,
  };
  const region = variantFor(withDoubts ? LABEL_REGION : withoutDoubts(LABEL_REGION), { side, moment });
  const rows = await reader.cypher.run(region, parameters);
  const { starts, edges, declaring, datasets } = rows[0] ?? { starts: [], edges: [], declaring: [], datasets: [] };
  for (const dataset of datasets) reader.admit(...dataset);
  const keysById = new Map(starts);
  for (const [id, detail, labels] of declaring) keysById.set(id, reader.admit(detail, labels));

  const nameOf = (id: number): string => keysById.get(id) ?? String(id);
  const named = new Set([...keys, ...keysById.values()]);
  const sourcesOf = new Map([...named].map((key): [string, RegionMember['sources']] => [key, []]));
  for (const [column, source, carries, isDoubt] of edges) {
    getOrAdd(sourcesOf, nameOf(column), () => []).push([nameOf(source), carries, isDoubt]);
  }
  return { named, sourcesOf };
}
