import { Client as Postgres } from 'pg';
import { InvalidInput, messageOf, SetupError } from '../../base/errors.js';
import { count, listed } from '../../base/text.js';
import type { Client } from '../../client/client.js';
import { scrubText } from '../../model/facts/secret-text.js';
import { lakeFormationPlan } from './lake-formation.js';
import { linesOf, type Plan } from './plan.js';
import { postgresPlan } from './postgres.js';
import { readSyncRules, type SyncRules } from './rules.js';
import { snowflakePlan } from './snowflake.js';
import { type TaggedTable, TaggedTables } from './tables.js';

export interface SyncRequest {
  rulesFile: string;
  apply: boolean;
  /** Zero if nothing may be lifted. */
  mostLifts: number;
  /** For PostgreSQL. Without it, the PG variables say where. */
  database?: string;
  /** For Snowflake and Lake Formation: the cursor up to which lost tags have been dealt with. */
  after?: string;
}

export interface Outcome {
  lines: string[];
  restricted: number;
  liftable: number;
  lifted: boolean;
  problems: string[];
  warnings: string[];
  /** For `after`, next time. PostgreSQL needs none. */
  cursor?: string;
}

/** A pending event may bring a tag, and a plan without it would leave a column open. */
const ALL_APPLIED = `query AllApplied { pendingFacts(wait: true) { facts } }`;
const CONNECT_MILLISECONDS = 10_000;

function outcomeOf(plan: Plan, mostLifts: number): Omit<Outcome, 'warnings'> {
  const { batches, lifted } = linesOf(plan, mostLifts);
  const [restricted, liftable, problems] = [plan.restrict.columns, plan.lift.columns, [...plan.problems]];
  if (mostLifts > 0 && liftable > mostLifts) {
    problems.push(`Nothing is lifted: that would be ${count(liftable, 'column')}, and --max-lifts is ${mostLifts}.`);
  }
  return { lines: batches.flat(), restricted, liftable, lifted, problems };
}

async function onPostgres(
  rules: SyncRules,
  tables: readonly TaggedTable[],
  request: SyncRequest,
): Promise<Omit<Outcome, 'warnings'>> {
  const database = new Postgres({ connectionString: request.database, connectionTimeoutMillis: CONNECT_MILLISECONDS });
  try {
    await database.on('error', () => undefined).connect();
    const plan = await postgresPlan(database, rules, tables);
    const outcome = outcomeOf(plan, request.mostLifts);
    if (!request.apply) return outcome;
    for (const batch of linesOf(plan, request.mostLifts).batches) await database.query(batch.join('\n'));
    // PostgreSQL only warns when a user may not revoke a grant, so the plan is made again to see what is left.
    const left = (await postgresPlan(database, rules, tables)).restrict.columns;
    if (left > 0) {
      outcome.problems.push(
        `${count(left, 'column')} can still be read. Connect as the tables' owner, or as a superuser.`,
      );
    }
    return outcome;
  } catch (error) {
    if (error instanceof InvalidInput) throw error;
    throw new SetupError(`PostgreSQL: ${scrubText(messageOf(error) || String((error as NodeJS.ErrnoException).code))}`);
  } finally {
    await database.end();
  }
}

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
  const rules = await readSyncRules(request.rulesFile);
  const isPostgres = rules.warehouse === 'postgres';
  if (request.apply && !isPostgres) {
    throw new InvalidInput(
      `Only PostgreSQL can be synced directly. For ${rules.warehouse}, run what \`sync plan\` prints.`,
    );
  }
  await client.graphql(ALL_APPLIED, {}, { noTimeout: true });
  const found = await TaggedTables.read(client, rules);
  if (!isPostgres) await found.addLosses(request.after);
  const tables = [...found.all.values()];
  const warnings = warningsOf(rules, tables);
  if (isPostgres) return { ...(await onPostgres(rules, tables, request)), warnings };
  const plan = (rules.warehouse === 'snowflake' ? snowflakePlan : lakeFormationPlan)(rules, tables);
  return { ...outcomeOf(plan, request.mostLifts), warnings, cursor: found.cursor };
}
