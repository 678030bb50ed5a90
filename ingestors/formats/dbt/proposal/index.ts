// Reads a dbt project as a proposed change to production, whatever target it was compiled for.
import { dirname, join } from 'node:path';
import { flatMapAll, indexBy, isDefined, mapAll } from '../../../../src/base/collections.js';
import { readIfThere } from '../../../../src/base/files.js';
import { textAt } from '../../../../src/base/json.js';
import { loaderOf } from '../../../../src/base/loader.js';
import { formatTime } from '../../../../src/base/time.js';
import { builtTables, tableKey } from '../../../../src/model/facts/listings.js';
import type { SqlColumn } from '../../../../src/model/facts/sql.js';
import { type FileEntry, recordOf } from '../../../../src/model/files/entries.js';
import { cellsOfLine } from '../../csv/records.js';
import { newestListing, type ReadListing } from '../../jobs/listing.js';
import type { Node } from '../artifacts.js';
import { catalogSnapshots } from '../catalog.js';
import { Digests } from '../digests.js';
import { RunEnvironment } from '../environment.js';
import { type DbtOptions, openRun } from '../open.js';
import { projectFolders } from '../profile.js';
import { Project, tableName } from '../project.js';
import { recordsOf, timeOf } from '../records.js';
import { Renderer } from '../templates/renderer.js';
import type { Write } from '../writes.js';
import { dropsOf, keptJobEvent, plainJobsOf } from './listed-jobs.js';
import { NextBuilds } from './next-build.js';
import { type Obstacle, obstaclesTo } from './obstacles.js';
import { inProduction } from './production.js';

export interface ProposalOptions extends DbtOptions {
  /** The columns that the server knows, of the tables that have a full schema. */
  schemas: (namespace: string, tables: string[]) => Promise<Map<string, readonly SqlColumn[]>>;
}

export interface DbtProposal {
  project: Project;
  namespace: string;
  /** Whether the server knows any of the project's tables in production. */
  isKnown: boolean;
  change: FileEntry[];
  /** The warnings, dbt's catalog, and the events of the nodes that production has as they are. */
  background: FileEntry[];
  obstacles: Obstacle[];
}

async function headerOf({ target }: Project, options: DbtOptions, seed: Node): Promise<string[] | undefined> {
  const [folder = dirname(target.manifestPath)] = projectFolders(target, options, options.environment);
  const text = await readIfThere(join(folder, seed.original_file_path ?? ''));
  return text === undefined
    ? undefined
    : cellsOfLine(/^.*/.exec(text)?.[0] ?? '', textAt(seed.config, 'delimiter') ?? ',');
}

export async function proposeDbt(path: string, options: ProposalOptions): Promise<DbtProposal> {
  const opened = await openRun(path, options);
  const newest = await newestListing(options.listings, opened.job);
  const isElsewhere =
    options.namespace && builtTables(newest?.jobs ?? []).every((table) => table.namespace !== options.namespace);
  const listing = isElsewhere ? undefined : newest;
  const found = await inProduction(opened, listing, options);
  const { isMoved, ...placed } = found ?? { ...opened, isMoved: false };
  const { namespace, job } = placed;
  const { target } = placed.project;
  const catalog = target.catalog ?? { metadata: target.manifest.metadata, nodes: {}, sources: {} };
  // Templates are shown the columns to come. The server is sent only those that dbt found, and works the rest out itself.
  const project = new Project({
    ...target,
    catalog: { ...catalog, nodes: { ...catalog.nodes }, sources: { ...catalog.sources } },
  });
  const run = { ...placed, project };

  const renderer = new Renderer(project, run.settings);
  const [digests, schemas] = [new Digests(renderer), loaderOf((tables) => options.schemas(namespace, tables))];
  const builds = new NextBuilds(renderer, digests, {
    namespace,
    production: indexBy(listing?.jobs.filter((one) => one.builds) ?? [], ({ of }) => of),
    isMoved,
    columnsOf: (table) => schemas.load(table),
    sqlOf: async ({ name }) => options.sqlOf?.({ namespace: job.namespace, name }),
    headerOf: (seed) => headerOf(project, options, seed),
  });
  const obstacles = await obstaclesTo(renderer, digests, builds);
  const writers = [...project.built, ...project.testsStoringFailures];
  const unchanged = new Set(
    (await mapAll(writers, async (node) => ((await builds.of(node)).isUnchanged ? node : undefined))).filter(isDefined),
  );

  const time = timeOf(project);
  // The change is compared with production as it is now, whenever it was compiled.
  const listings: ReadListing = async (name, at, later) => {
    if (tableKey(name) !== tableKey(job)) return options.listings?.(name, at, later);
    return later || at !== time ? undefined : listing;
  };
  const kept = plainJobsOf(unchanged, listing);
  const runsIn = new RunEnvironment(project);
  const records = await recordsOf(run, { ...options, listings, time, runsIn, unchanged, kept, isWritten: () => true });
  const isUnchanged = ({ job: { of }, isHook }: Write): boolean =>
    !isHook && unchanged.has(project.byId.get(of) as Node);
  const seeds = await flatMapAll(project.ofType('seed'), async (seed) => {
    const { after, hasOtherColumns } = await builds.of(seed);
    const snapshot = {
      source: 'seed',
      takenAt: formatTime(time),
      namespace,
      datasets: [{ name: tableName(seed), fields: after }],
    };
    return hasOtherColumns ? [recordOf('snapshot', seed.unique_id, snapshot)] : [];
  });
  const failed = records.builds.filter(({ lacking }) => lacking === 'unbuilt');
  return {
    project,
    namespace,
    isKnown: found !== undefined || project.built.length === 0,
    change: [
      ...seeds,
      ...records.writes.filter((write) => !isUnchanged(write)).map(({ record }) => record),
      ...dropsOf(run, found && listing, records.writes, time),
      ...records.others,
    ],
    background: [
      ...records.warnings,
      ...catalogSnapshots(placed.project, namespace, runsIn),
      ...kept.map((one) => keptJobEvent(run, one, time)),
      ...records.writes.filter(isUnchanged).map(({ record }) => record),
    ],
    obstacles: [
      ...obstacles,
      ...failed.map(({ node }) => ({
        node,
        message: `The model ${node.name} failed or was skipped in this run of dbt.`,
      })),
    ],
  };
}
