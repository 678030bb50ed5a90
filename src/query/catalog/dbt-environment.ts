// Which of a dbt project's targets is production, and what a run for another must leave alone.
// The server decides this, since a developer's key may not read what production's key has sent.
import { indexBy, mapAll } from '../../base/collections.js';
import { type Micros, PRESENT } from '../../base/time.js';
import {
  builtTables,
  isAlike,
  type Listing,
  MOST_LISTINGS,
  type NodeTable,
  tableKey,
} from '../../model/facts/listings.js';
import type { Name } from '../../model/facts/reports.js';
import { environmentName, PRODUCTION } from '../../model/graph/environments.js';
import { listOf } from '../../model/policy/fields.js';
import { entryIn } from '../../model/policy/vocabulary.js';
import { policyAt } from '../policy/versions.js';
import type { Reader } from '../reader/reader.js';
import { jobListingOf } from './job-listings.js';
import { matchesOf } from './lookup.js';

export interface DbtRun {
  project: string;
  /** The project's job, on which production lists its tables. */
  job: Name;
  target?: string | null;
  environment?: string | null;
  tables: readonly NodeTable[];
}

export interface DbtEnvironment {
  name: string;
  sharedTables: string[];
  replaces?: string;
}

const isSource = ({ id }: NodeTable): boolean => id.startsWith('source.');

/** Whether production has been this target so far, or nothing yet. A listing that names none is judged by its schemas. */
async function isFirstTarget(reader: Reader, { job, tables }: DbtRun, target: string): Promise<boolean> {
  const built = tables.filter((table) => !isSource(table));
  let before: Micros = PRESENT;
  for (let count = 0; count < MOST_LISTINGS; count++) {
    const listing = await jobListingOf(reader, job, before, false);
    if (!listing) return count === 0;
    if (listing.target !== undefined) return environmentName(listing.target) === target;
    if (isAlike(built, builtTables(listing.jobs))) return true;
    before = listing.at;
  }
  return false;
}

/** A listing of production's in another job namespace, if it has any of the run's tables. */
async function productionElsewhere(reader: Reader, { job, tables }: DbtRun): Promise<Listing | undefined> {
  const namesakes = await matchesOf(reader, { name: job.name, kinds: ['JOB'] });
  const listings = await mapAll(namesakes, ({ container }) => jobListingOf(reader, container, PRESENT, false));
  const own = new Set(tables.map(tableKey));
  return listings.find(
    (listing) =>
      environmentName(listing?.target ?? '') === PRODUCTION &&
      listing?.sources.some((source) => own.has(tableKey(source))),
  );
}

/** `listed` are the project's targets that the policy says are production, if it says. */
async function nameFor(reader: Reader, run: DbtRun, listed: readonly string[] | undefined): Promise<string> {
  if (run.environment) return environmentName(run.environment);
  if (!run.target) return PRODUCTION;
  const target = environmentName(run.target);
  if (listed) return listed.includes(target) ? PRODUCTION : otherThanProduction(target);
  if (target === PRODUCTION) return PRODUCTION;
  return (await isFirstTarget(reader, run, target)) && !(await productionElsewhere(reader, run)) ? PRODUCTION : target;
}

function otherThanProduction(target: string): string {
  return target === PRODUCTION ? `not-${PRODUCTION}` : target;
}

/** A source counts as production's, unless production has it under another name. */
function sharedWith(production: Listing | undefined, tables: readonly NodeTable[]): NodeTable[] {
  const { jobs = [], sources = [] } = production ?? {};
  const taken = new Set([...jobs.flatMap(({ outputs }) => outputs), ...sources].map(tableKey));
  const known = indexBy(sources, ({ id }) => id);
  return tables.filter((table) => taken.has(tableKey(table)) || (isSource(table) && !known.has(table.id)));
}

export async function dbtEnvironmentOf(reader: Reader, run: DbtRun): Promise<DbtEnvironment> {
  const setting = entryIn((await policyAt(reader)).productionTargets, run.project);
  const listed = setting === undefined ? undefined : listOf(setting).map(environmentName);
  const name = await nameFor(reader, run, listed);
  const production = await jobListingOf(reader, run.job, PRESENT, false);
  const [target, last] = [run.target, production?.target].map((one) => one && environmentName(one));
  if (name === PRODUCTION) {
    const isReplaced = last && last !== target && (listed ? !listed.includes(last) : target === PRODUCTION);
    return { name, sharedTables: [], replaces: isReplaced ? otherThanProduction(last) : undefined };
  }
  // A target that the policy has since ruled out wrote that listing itself, and keeps the tables that it builds.
  const isOwn = listed && last && last === target;
  const shared = sharedWith((await productionElsewhere(reader, run)) ?? (isOwn ? undefined : production), run.tables);
  return { name, sharedTables: shared.map(({ id }) => id) };
}
