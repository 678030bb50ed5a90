import { chunks, getOrAdd, groupBy, indexBy } from '../../base/collections.js';
import { keysOf } from '../../base/fields.js';
import { memoised } from '../../base/memo.js';
import { FOREVER, type Micros } from '../../base/time.js';
import { Content } from '../../model/facts/content.js';
import { narrowedCarries } from '../../model/facts/reports.js';
import type { Cause } from '../../model/feed/cause.js';
import { datasetKeyOf, type Edge, ENDED_TYPE, isAnyColumnKey } from '../../model/graph/state.js';
import { runRows } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import type { IncomingEdges } from '../derive/incoming-edges.js';
import type { Derivation } from '../derive/index.js';
import type { DirtySet } from '../propagation/dirty-set.js';
import { differsOnlyInEnds, sharedDetail } from './edge-likeness.js';
import { causeOf, type Step } from './step.js';

type StoredRow = [
  type: string,
  from: string,
  to: string,
  since: Micros,
  until: Micros,
  first: Micros | null,
  job: string | null,
  detail: string,
];

const LOAD = statement<{ key: string; edges: StoredRow[] }>('apply/graph/load-edges-into');
const CREATE = statement('apply/graph/create-edges');
const CREATE_AND_ASK = statement<{ key: string }>('apply/graph/create-edges', 'apply/graph/labelled-ends');
const DELETE = statement<Ends>('apply/graph/delete-edges');
const PREPARE_DOUBTS = statement('apply/graph/prepare-doubts');

interface Ends {
  type: string;
  from: string;
  to: string;
}

interface Row extends Ends {
  properties: { since: Micros; until: Micros; first?: Micros | null; job?: string | null; detail: string } & Partial<
    Pick<Edge, 'carries' | 'blind'>
  >;
}

/** How many of today's edges into one dataset were gained and lost. */
export interface EdgeChanges {
  dataset: string;
  gained: number;
  lost: number;
  cause: Cause;
}

const EDGES_AT_ONCE = 10_000;
const KINDS_OF_EDGE = 8;
const CROSSED = new Set(['FEEDS', 'RETAINS']);
const DOUBTFUL = new Set(['MAY_FEED', ENDED_TYPE.MAY_FEED]);

/** Few edges differ in their details, so digests are cached. `sharedDetail` puts the keys in one order. */
const contentOf = memoised((json) => new Content(undefined, json));

function meaningOf({ type, from, to, properties }: Row): string {
  return `${type} ${properties.job ?? ''} ${properties.detail} ${from.length} ${from}${to}`;
}

function signatureOf(row: Row): string {
  const { since, until, first } = row.properties;
  return `${meaningOf(row)} ${since} ${until} ${first ?? since}`;
}

/** A row of `create-edges`. Most edges into a dataset differ only in their ends, so their properties are sent once. */
function packed(rows: readonly Row[]): object {
  const places = new Map<string, number>();
  const placeOf = (key: string): number => getOrAdd(places, key, () => places.size);
  const groups = [...groupBy(rows, ({ properties }) => properties).values()].map((same) => ({
    type: same[0].type,
    properties: same[0].properties,
    ends: same.map(({ from, to }) => `${placeOf(from)},${placeOf(to)}`).join(),
  }));
  return { groups, keys: [...places.keys()] };
}

function rowOfStored([type, from, to, since, until, first, job, detail]: StoredRow): Row {
  return { type, from, to, properties: { since, until, first, job, detail } };
}

/** A row of `delete-edges`. */
function toDelete({ type, from, to, properties: { since, until, first, job, detail } }: Row): object {
  return { type, from, to, since, until, first: first ?? since, job: job ?? '', detail, holds: until === FOREVER };
}

function holdsToday({ type, properties }: Row): boolean {
  return properties.until === FOREVER && type !== 'RETAINS' && type !== 'MAY_FEED';
}

/** Writes the difference between the edges that the graph has and those that were derived. */
export class EdgeWriter {
  /** Edges with equal properties share one object, by which `packed` groups them. */
  private readonly properties = new Map<string, Row['properties']>();
  /** The last few kinds of edge. Comparing with these is far quicker than making a key for `properties`. */
  private recent: [Edge, Row['properties']][] = [];
  private readonly created: Row[][] = [];
  private readonly deleted: object[][] = [];
  private readonly causes = new Map<string, Cause>();

  constructor(
    private readonly step: Step,
    private readonly dirty: DirtySet,
  ) {}

  async write({ incoming, datasets, jobs }: Derivation): Promise<EdgeChanges[]> {
    const { cypher } = this.step;
    const derived = new Set([...incoming, ...datasets].map(({ key }) => key));
    const vanished = datasets.flatMap(({ predecessors, causes }): IncomingEdges[] =>
      predecessors
        .filter(({ dataset }) => !derived.has(dataset.key))
        .map(({ dataset }) => ({ key: dataset.key, isNew: false, edges: [], causes })),
    );
    const all = [...indexBy([...incoming, ...vanished], ({ key }) => key).values()];
    const loaded = await runRows(cypher, LOAD, keysOf(all.filter(({ isNew, replaced }) => !isNew && !replaced)));
    const stored = indexBy(loaded, ({ key }) => key);
    const changes = all.map((into) => {
      const before = into.replaced?.map((edge) => this.rowOf(edge)) ?? stored.get(into.key)?.edges.map(rowOfStored);
      return this.compare(into, before ?? []);
    });

    const crossings = [...(await runRows(cypher, DELETE, this.deleted.flat())), ...(await this.create())];
    for (const { type, from, to } of crossings) {
      const cause = this.causes.get(datasetKeyOf(to)) as Cause;
      const { columns, possible } = this.dirty;
      (DOUBTFUL.has(type) ? possible : columns).edge(from, to, cause);
      // The AnyColumn node may be new, and so still lack the possible tags of its columns.
      if (isAnyColumnKey(from)) possible.asset(from, cause);
    }
    const jobKeys = new Set(jobs.map(({ job }) => job.key));
    return changes.filter(
      ({ dataset, gained, lost }) => gained + lost > 0 && derived.has(dataset) && !jobKeys.has(dataset),
    );
  }

  /** Returns the new edges that a label may have to cross. */
  private async create(): Promise<Row[]> {
    const { cypher, cache } = this.step;
    const rows = this.created.flat();
    const doubts = await this.prepareDoubts(rows.filter(({ type }) => DOUBTFUL.has(type)));
    const crossed = rows.filter(({ type }) => CROSSED.has(type));
    const ends = new Set<string>();
    for (const { from, to } of crossed) ends.add(datasetKeyOf(from)).add(datasetKeyOf(to));
    // If no end has a label there is no result to wait for, so the whole commit can be one statement.
    const create = [...ends].every((key) => cache.unlabelled.get(key)) ? CREATE : CREATE_AND_ASK;
    const labelled = new Set<string>();
    for (const some of chunks(rows, EDGES_AT_ONCE)) {
      for (const { key } of await cypher.run(create, { rows: [packed(some)] })) labelled.add(key);
    }
    if (labelled.size === 0) return doubts;
    return [...doubts, ...crossed.filter(({ from, to }) => labelled.has(from) || labelled.has(to))];
  }

  /** Prepares the sources of new doubts. Returns the doubts that a tag may have to cross. */
  private async prepareDoubts(doubts: readonly Row[]): Promise<Row[]> {
    const { cypher, cache } = this.step;
    const doubted = [...groupBy(doubts, ({ from }) => datasetKeyOf(from))].map(([key, leaving]) => [
      key,
      leaving.some(({ from }) => isAnyColumnKey(from)),
    ]);
    if (doubted.length > 0) await cypher.run(PREPARE_DOUBTS, { doubted });
    return doubts.filter(({ from, to }) => [from, to].some((end) => !cache.unlabelled.get(datasetKeyOf(end))));
  }

  private rowOf(edge: Edge): Row {
    const { type, from, to, until } = edge;
    let same = this.recent.find(([other]) => differsOnlyInEnds(edge, other));
    if (!same) {
      same = [edge, this.propertiesOf(edge)];
      this.recent = [same, ...this.recent.slice(0, KINDS_OF_EDGE - 1)];
    }
    return { type: until === FOREVER ? type : ENDED_TYPE[type], from, to, properties: same[1] };
  }

  private propertiesOf(edge: Edge): Row['properties'] {
    const { type, since, until, firstSince, job, carries, transformations, blind } = edge;
    const detail = JSON.stringify(sharedDetail(edge));
    return getOrAdd(this.properties, `${type} ${since} ${until} ${firstSince} ${job} ${detail}`, () => ({
      since,
      until,
      first: firstSince === since ? undefined : firstSince,
      detail: this.step.contents.add(contentOf(detail)),
      job,
      carries: narrowedCarries(carries, transformations),
      blind,
    }));
  }

  private compare({ key, edges, causes }: IncomingEdges, stored: readonly Row[]): EdgeChanges {
    const unwanted = indexBy(stored, signatureOf);
    const rows = edges.map((edge) => this.rowOf(edge));
    const isNew = rows.map((row) => stored.length === 0 || !unwanted.delete(signatureOf(row)));
    this.deleted.push([...unwanted.values()].map(toDelete));
    this.created.push(rows.filter((_, index) => isNew[index]));

    const [before, after] = [new Set(stored.filter(holdsToday).map(meaningOf)), rows.filter(holdsToday)];
    const kept = before.size === 0 ? 0 : after.filter((row) => before.has(meaningOf(row))).length;
    const scopes = edges.filter((edge, index) => isNew[index] || edge.until < FOREVER).flatMap((edge) => edge.scopes);
    const concerns = [...new Set(scopes)].map((scope) => `edges of ${scope}` as const);
    const cause = causeOf(causes, ...concerns, 'edges', 'reads', 'old rows', 'identity');
    this.causes.set(key, cause);
    return { dataset: key, gained: after.length - kept, lost: before.size - kept, cause };
  }
}
