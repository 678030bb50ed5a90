// A project or a database lists its jobs in a facet, and reads the list back to learn which of them were removed.
// That needs no right to read the graph.
import { z } from 'zod';
import type { Micros } from '../../../src/base/time.js';
import type { Name } from '../../../src/model/facts/reports.js';

export const listedJob = z.object({
  name: z.string(),
  outputs: z.array(z.object({ namespace: z.string(), name: z.string() })),
  /** What defines the job: the id of a dbt node, or the name of an object in a database. */
  of: z.string(),
  /** The job builds the table of its dbt node, and is no hook or extra branch. */
  builds: z.boolean().optional(),
  isView: z.boolean().optional(),
  /** The id of the ephemeral model whose tags the job declares. */
  ephemeral: z.string().optional(),
});

export type ListedJob = z.output<typeof listedJob>;

export interface Listing {
  at: Micros;
  jobs: ListedJob[];
}

/** The nearest listing that a job has before a time, or after it. */
export type ReadListing = (job: Name, at: Micros, later: boolean) => Promise<Listing | undefined>;

/** The job whose facet lists a database's jobs. It exists once a scan has found any of them, or any routine. */
export function scanJobOf(namespace: string, database: string | undefined): Name {
  return { namespace, name: `${database ?? 'server'}:scan` };
}

export function namesOf(datasets: readonly Name[] = []): Name[] {
  return datasets.map(({ namespace, name }) => ({ namespace, name }));
}
