// Reading a job's own listing back needs no right to read the graph.
import type { Micros } from '../../../src/base/time.js';
import type { Listing } from '../../../src/model/facts/listings.js';
import type { Name } from '../../../src/model/facts/reports.js';

/** The nearest listing that a job has before a time, or after it. */
export type ReadListing = (job: Name, at: Micros, later: boolean) => Promise<Listing | undefined>;

/** The job whose facet lists a database's jobs. It exists once a scan has found any of them, or any routine. */
export function scanJobOf(namespace: string, database: string | undefined): Name {
  return { namespace, name: `${database ?? 'server'}:scan` };
}

export function namesOf(datasets: readonly Name[] = []): Name[] {
  return datasets.map(({ namespace, name }) => ({ namespace, name }));
}

/** A producer's clock may run ahead, so the newest listing is sought from the last time that a fact may have. */
export async function newestListing(read: ReadListing | undefined, job: Name): Promise<Listing | undefined> {
  return read?.(job, Date.UTC(2199, 11, 31) * 1000, false);
}
