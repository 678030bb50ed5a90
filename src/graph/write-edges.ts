import { getOrAdd, groupBy, indexBy } from '../common/collections.js';
import { FOREVER, type Micros } from '../common/time.js';
import type { Derivation, Inflow } from '../derive/index.js';
import { Content } from '../facts/content.js';
import { runRows } from '../neo4j/database.js';
import { statement } from '../neo4j/statements.js';
import type { Unsettled } from '../propagation/unsettled.js';
import { datasetKeyOf, type Edge, type EdgeDetail, ENDED_TYPE, isColumnKey } from './state.js';
import { type Cause, causeOf, type Step } from './step.js';

type StoredRow = [
  id: string,
  type: string,
  from: string,
  to: string,
  since: Micros,
  until: Micros,
  first: Micros | null,
  detail: string,
];

const LOAD = statement<{ key: string; edges: StoredRow[] }>('graph/load-edges-into');
const CREATE = statement<{ from: string; to: string }>('graph/create-edges');
const DELETE = statement<{ from: string; to: string }>('graph/delete-edges');

interface Row {
  type: string;
  from: string;
  to: string;
  properties: { since: Micros; until: Micros; first?: Micros | null; detail: string } & Partial<
    Pick<Edge, 'job' | 'carries' | 'blind'>
  >;
}

/** How the edges that hold today into one dataset changed. */
export interface Rewiring {
  dataset: string;
  gained: number;
  lost: number;
  cause: Cause;
}

function meaningOf({ type, from, to, properties }: Row): string {
  return `${type} ${properties.detail} ${from.length} ${from}${to}`;
}

function signatureOf(row: Row): string {
  const { since, until, first } = row.properties;
  return `${meaningOf(row)} ${since} ${until} ${first ?? since}`;
}

/** Most edges into a dataset differ only in their ends, and sending their properties once is much quicker. */
function grouped(rows: readonly Row[]): object[] {
  const groups = groupBy(
    rows,
    ({ type, properties: { detail, since, until, first } }) => `${type} ${detail} ${since} ${until} ${first}`,
  );
  return [...groups.values()].map((alike) => ({
    type: alike[0].type,
    properties: alike[0].properties,
    ends: alike.map(({ from, to }) => [from, to]),
  }));
}

function holdingToday(rows: readonly Row[]): Set<string> {
  return new Set(rows.filter(({ properties }) => properties.until === FOREVER).map(meaningOf));
}

/** Writes the difference between the edges that the graph has and those that were derived. */
export class EdgeWriter {
  private readonly digests = new Map<string, string>();
  private readonly created: Row[][] = [];
  private readonly deleted: string[][] = [];
  private readonly causes = new Map<string, Cause>();

  constructor(
    private readonly step: Step,
    private readonly unsettled: Unsettled,
  ) {}

  async write({ inflows, datasets, jobs }: Derivation): Promise<Rewiring[]> {
    const { cypher } = this.step;
    const derived = new Set([...inflows, ...datasets].map(({ key }) => key));
    const vanished = datasets.flatMap(({ predecessors, causes }): Inflow[] =>
      predecessors
        .filter(({ dataset }) => !derived.has(dataset.key))
        .map(({ dataset }) => ({ key: dataset.key, isNew: false, edges: [], causes })),
    );
    const all = [...indexBy([...inflows, ...vanished], ({ key }) => key).values()];
    const loaded = await runRows(
      cypher,
      LOAD,
      all.filter(({ isNew }) => !isNew).map(({ key }) => key),
    );
    const stored = groupBy(loaded, ({ key }) => key);
    const rewirings = all.map((inflow) => this.compare(inflow, stored.get(inflow.key)?.[0].edges ?? []));

    const crossings = [
      ...(await runRows(cypher, DELETE, this.deleted.flat())),
      ...(await runRows(cypher, CREATE, grouped(this.created.flat()))),
    ];
    for (const { from, to } of crossings) {
      const layer = isColumnKey(to) ? this.unsettled.columns : this.unsettled.datasets;
      layer.edge(from, to, this.causes.get(datasetKeyOf(to)) as Cause);
    }
    const jobKeys = new Set(jobs.map(({ job }) => job.key));
    return rewirings.filter(
      ({ dataset, gained, lost }) => gained + lost > 0 && derived.has(dataset) && !jobKeys.has(dataset),
    );
  }

  private rowOf(edge: Edge): Row {
    const { type, from, to, since, until, firstSince } = edge;
    const { job, carries, transformations, blind, assumed, declaration, scopes, renamedBy } = edge;
    const detail = { job, carries, transformations, blind, assumed, declaration, scopes, renamedBy };
    const digest = getOrAdd(this.digests, JSON.stringify(detail), () =>
      this.step.contents.add(new Content<EdgeDetail>(detail)),
    );
    const properties = {
      since,
      until,
      first: firstSince === since ? undefined : firstSince,
      detail: digest,
      job,
      carries,
      blind,
    };
    return { type: until === FOREVER ? type : ENDED_TYPE[type], from, to, properties };
  }

  private compare({ key, edges, causes }: Inflow, storedRows: readonly StoredRow[]): Rewiring {
    const rows = edges.map((edge) => this.rowOf(edge));
    const stored = storedRows.map(([id, type, from, to, since, until, first, detail]) => ({
      id,
      type,
      from,
      to,
      properties: { since, until, first, detail },
    }));
    const [had, wanted] = [new Set(stored.map(signatureOf)), new Set(stored.length > 0 ? rows.map(signatureOf) : [])];
    this.deleted.push(stored.filter((row) => !wanted.has(signatureOf(row))).map(({ id }) => id));
    this.created.push(had.size > 0 ? rows.filter((row) => !had.has(signatureOf(row))) : rows);

    const [before, after] = [holdingToday(stored), holdingToday(rows)];
    const kept = [...after].filter((meaning) => before.has(meaning)).length;
    const scopes = edges
      .filter((edge, index) => had.size === 0 || edge.until < FOREVER || !had.has(signatureOf(rows[index] as Row)))
      .flatMap((edge) => edge.scopes);
    const concerns = [...new Set(scopes)].map((scope) => `edges of ${scope}` as const);
    const cause = causeOf(causes, ...concerns, 'edges', 'identity');
    this.causes.set(key, cause);
    return { dataset: key, gained: after.size - kept, lost: before.size - kept, cause };
  }
}
