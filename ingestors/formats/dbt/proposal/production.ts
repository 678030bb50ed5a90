// Finds where production has a project's tables.
import { groupBy } from '../../../../src/base/collections.js';
import { builtTables, isAlike, type Listing } from '../../../../src/model/facts/listings.js';
import { PRODUCTION } from '../../../../src/model/graph/environments.js';
import { nodeTables } from '../environment.js';
import { type DbtOptions, type DbtRun, environmentOf } from '../open.js';
import { findNamespace, findSettings, ifFound, productionOptions } from '../profile.js';
import { tableName } from '../project.js';
import { relocated } from './relocate.js';

/** The run as if it had been for production. Undefined if the server has none of its tables there. */
export async function inProduction(
  run: DbtRun,
  listing: Listing | undefined,
  options: DbtOptions,
): Promise<(DbtRun & { isMoved: boolean }) | undefined> {
  const { project, settings } = run;
  const built = builtTables(listing?.jobs ?? []);
  const isProduction = (await environmentOf(run, options))?.name === PRODUCTION;
  if (isProduction && isAlike(nodeTables(project.built, run.namespace), built)) return { ...run, isMoved: false };

  const ofProfile = await productionOptions(project.target, options, options.environment);
  const named = ofProfile && (await ifFound(() => findNamespace(project.target, ofProfile, options.environment)));
  const namespace = options.namespace ?? built[0]?.namespace ?? named ?? run.namespace;
  const own = ofProfile && (await findSettings(project, ofProfile, options.environment)).target;
  const target = { ...own, name: listing?.target ?? own?.name };
  let tables = [...built, ...(listing?.sources ?? [])];
  if (!listing) {
    // Production is known only from events or scans, so its tables are found by their names.
    const known = (await options.known?.('datasets', namespace)) ?? [];
    const [names, alike] = [new Set(known.map(lower)), groupBy(known, (name) => lower(name).split('.').at(-1))];
    const isHere = project.built.some((node) => names.has(lower(tableName(node))));
    if (isHere && (own === undefined || own.name === settings.target.name)) {
      return { ...run, namespace, isMoved: false };
    }
    tables = project.built.flatMap(({ unique_id: id, alias = '' }) =>
      (alike.get(lower(alias)) ?? []).map((name) => ({ id, namespace, name })),
    );
  }
  const moved = relocated(project, settings, { target, tables, isOther: !isProduction });
  return moved && { ...run, ...moved, namespace, isMoved: true };
}

function lower(name: string): string {
  return name.toLowerCase();
}
