// A project or a database lists its jobs in the facet `headwater_jobs`, and reads the list back to learn which were removed.
import { z } from 'zod';
import { indexBy } from '../../base/collections.js';
import type { Micros } from '../../base/time.js';
import type { Name } from './reports.js';

const name = { namespace: z.string(), name: z.string() };

const listedJob = z.object({
  name: z.string(),
  outputs: z.array(z.object(name)),
  /** What defines the job: the id of a dbt node, or the name of an object in a database. */
  of: z.string(),
  /** The job builds the table of its dbt node, and is no hook or extra branch. */
  builds: z.boolean().optional(),
  isView: z.boolean().optional(),
  /** The id of the ephemeral model whose tags the job declares. */
  ephemeral: z.string().optional(),
  /** Digests by which the gate tells whether a dbt node has changed: of all that its files say, and of its SQL. */
  code: z.string().optional(),
  sql: z.string().optional(),
});

const nodeTable = z.object({ id: z.string(), ...name });

const listing = z.object({
  jobs: z.array(listedJob).catch([]),
  /** The dbt target that the jobs were compiled for. */
  target: z.string().optional().catch(undefined),
  sources: z.array(nodeTable).catch([]),
});

export type ListedJob = z.output<typeof listedJob>;
/** The table of a dbt node. */
export type NodeTable = z.output<typeof nodeTable>;
export type Listing = z.output<typeof listing> & { at: Micros };

/** The most listings to look through in the search for one that fits. */
export const MOST_LISTINGS = 100;

export function listingOf(facet: unknown, at: Micros): Listing {
  return { ...(listing.safeParse(facet).data ?? listing.parse({})), at };
}

export function builtTables(jobs: readonly ListedJob[]): NodeTable[] {
  return jobs.flatMap(({ of, builds, outputs }) => (builds ? outputs.map((table) => ({ id: of, ...table })) : []));
}

export function tableKey({ namespace, name }: Name): string {
  return JSON.stringify([namespace, name]);
}

export function schemaKey(table: Name): string {
  return tableKey({ ...table, name: table.name.replace(/[^.]*$/, '') });
}

/** Whether two sets of built tables are of one project and environment, judging by their nodes and their schemas. */
export function isAlike(ours: readonly NodeTable[], theirs: readonly NodeTable[]): boolean {
  const byNode = indexBy(theirs, ({ id }) => id);
  const shared = ours.filter(({ id }) => byNode.has(id));
  const same = shared.filter((table) => schemaKey(table) === schemaKey(byNode.get(table.id) as NodeTable));
  if (shared.length > 0) return 2 * same.length > shared.length;
  const placeOf = (table: NodeTable): string => `${table.id.split('.')[1]} ${schemaKey(table)}`;
  const places = new Set(ours.map(placeOf));
  return theirs.some((table) => places.has(placeOf(table)));
}
