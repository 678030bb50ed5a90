// The column edges of all times that a tag crosses. A tag may reach a fifth of all columns, so only what tracing needs is read.
import { by, chunks, required } from '../../base/collections.js';
import { KEYS_AT_ONCE } from '../../base/loader.js';
import type { Micros, Period } from '../../base/time.js';
import { carriesMatching } from '../../query/labels/definitions.js';
import type { Side } from '../../query/reader/edges.js';
import type { NodeRow, Reader } from '../../query/reader/reader.js';
import { mirrored, statement } from '../../store/neo4j/statements.js';

const CROSSINGS = statement<{ reached: [...NodeRow, edges: [index: number, since: Micros, until: Micros][]][] }>(
  'features/reports/crossings',
);

export interface Crossing extends Period {
  to: string;
}

const BY_TARGET = by<Crossing>(({ to }) => to);

/** Returns the edges with one of these bits of CARRIES, by the column that they leave. The reader gets their other ends. */
export async function crossingsFrom(
  reader: Reader,
  columns: readonly string[],
  side: Side,
  bits: number,
): Promise<ReadonlyMap<string, Crossing[]>> {
  const known = reader.memo(`crossings ${side} ${bits}`, () => new Map<string, Crossing[]>());
  const facing = side === 'UPSTREAM' ? mirrored(CROSSINGS) : CROSSINGS;
  for (const keys of chunks(
    columns.filter((key) => !known.has(key)),
    KEYS_AT_ONCE,
  )) {
    const { reached } = required(
      (await reader.cypher.run(facing, { keys, crosses: carriesMatching(bits) }))[0],
      'edges',
    );
    const lists = keys.map((): Crossing[] => []);
    for (const [detail, labels, edges] of reached) {
      const to = reader.admit(detail, labels);
      reader.hold(edges.length);
      for (const [index, since, until] of edges) lists[index]?.push({ to, since, until });
    }
    // The order decides which of two equally early sources is named, and must not depend on how Neo4j stored them.
    for (const [index, key] of keys.entries()) known.set(key, (lists[index] as Crossing[]).sort(BY_TARGET));
  }
  return known;
}
