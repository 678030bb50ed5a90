import { InvalidInput } from '../../base/errors.js';
import { listed } from '../../base/text.js';
import type { Client } from '../../client/client.js';
import { BIGQUERY } from './bigquery.js';
import { columnPlan } from './column-statements.js';
import { DATABRICKS } from './databricks.js';
import { recordOpenings } from './findings.js';
import { EVERYBODY, readPermissions } from './lake-formation/permissions.js';
import { lakeFormationPlan } from './lake-formation/plan.js';
import { type Outcome, outcomeOf, type SyncRequest } from './plan.js';
import { syncPostgres } from './postgres/index.js';
import { readSyncRules, type SyncRules } from './rules.js';
import { SNOWFLAKE } from './snowflake.js';
import { type TaggedTable, TaggedTables } from './tables.js';

/** A pending event may bring a tag, and a plan without it would leave a column open. */
const ALL_APPLIED = `query AllApplied { pendingFacts(wait: true) { facts } }`;

const SYNTAXES = { snowflake: SNOWFLAKE, databricks: DATABRICKS, bigquery: BIGQUERY };
const UNSEEN_GRANTS =
  "Lake Formation's grants were not seen. So a grant on some columns, on a database or by LF-tags may still show a restricted column. Give --permissions.";
const CLOSES_TABLES = `This revokes ${EVERYBODY}, so first grant those tables to whoever else reads or writes them.`;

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
  const tables = [...server.all.values()];
  if (warehouse !== 'lakeformation') {
    await server.addKinds();
    return {
      ...outcomeOf(columnPlan(SYNTAXES[warehouse], server.rules, tables), request.mostLifts),
      warnings,
      cursor: server.cursor,
    };
  }
  const permissions = request.permissions && (await readPermissions(request.permissions));
  const outcome = outcomeOf(lakeFormationPlan(server.rules, tables, permissions), request.mostLifts);
  if (!permissions) warnings.push(UNSEEN_GRANTS);
  if (outcome.lines.some((line) => line.includes(EVERYBODY))) warnings.push(CLOSES_TABLES);
  return { ...outcome, warnings, differs: permissions && outcome.lines.length > 0, cursor: server.cursor };
}
