import { InvalidInput } from '../../base/errors.js';
import { listed } from '../../base/text.js';
import type { Client } from '../../client/client.js';
import { recordOpenings } from './findings.js';
import { lakeFormationPlan } from './lake-formation.js';
import { type Outcome, outcomeOf, type SyncRequest } from './plan.js';
import { syncPostgres } from './postgres/index.js';
import { readSyncRules, type SyncRules } from './rules.js';
import { snowflakePlan } from './snowflake.js';
import { type TaggedTable, TaggedTables } from './tables.js';

/** A pending event may bring a tag, and a plan without it would leave a column open. */
const ALL_APPLIED = `query AllApplied { pendingFacts(wait: true) { facts } }`;

/** The warehouses that Headwater does not connect to. It prints their plans. */
const PLANNERS = { snowflake: snowflakePlan, lakeformation: lakeFormationPlan };

function warningsOf({ warehouse }: SyncRules, tables: readonly TaggedTable[]): string[] {
  const named = (test: (table: TaggedTable) => boolean): string => listed(tables.filter(test).map(({ name }) => name));
  const [possible, unknown] = [
    named((table) => table.possible.length > 0),
    named(({ whole, throughout, columns }) => (whole.length > 0 && columns.size === 0) || throughout?.known.size === 0),
  ];
  return [
    possible &&
      `A tag is only possible in these, and is treated as if it were there: ${possible}. \`headwater doctor\` says how to settle each doubt.`,
    unknown && warehouse !== 'postgres'
      ? `These are or may be tagged, but no column of theirs is known: ${unknown}.`
      : '',
  ].filter(Boolean);
}

export async function sync(client: Client, request: SyncRequest): Promise<Outcome> {
  const written = await readSyncRules(request.rulesFile);
  const { warehouse } = written;
  if (request.apply && warehouse !== 'postgres') {
    throw new InvalidInput(`Only PostgreSQL can be synced directly. For ${warehouse}, run what \`sync plan\` prints.`);
  }
  await client.graphql(ALL_APPLIED, {}, { noTimeout: true });
  const server = await TaggedTables.read(client, written);
  const warnings = warningsOf(server.rules, [...server.all.values()]);
  if (warehouse === 'postgres') {
    const { outcome, database, open } = await syncPostgres(server, request);
    const unrecorded = await recordOpenings(client, server.namespace, database, open);
    return { ...outcome, warnings: [...warnings, ...outcome.warnings, ...unrecorded] };
  }
  await server.addLosses(request.after);
  const plan = PLANNERS[warehouse](server.rules, [...server.all.values()]);
  return { ...outcomeOf(plan, request.mostLifts), warnings, cursor: server.cursor };
}
