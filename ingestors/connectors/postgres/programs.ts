// What moves values inside a PostgreSQL database, apart from its views.
import type { ClientBase, QueryResultRow } from 'pg';
import { indexBy, isDefined, unique } from '../../../src/base/collections.js';
import type { Catalog, Program } from '../database/catalog.js';
import { readDefinitions } from './definitions.js';
import type { AttachedRow, CascadeRow, RoutineRow, TriggerRow } from './program-queries.js';
import * as QUERIES from './program-queries.js';
import { BEGIN } from './queries.js';

type Programs = Pick<Catalog, 'routines' | 'programs' | 'computed' | 'cascades' | 'tables' | 'unread'>;

/** `schema` is where the program looks for a name that the search path lacks. */
type Found = Omit<Program, 'setup'> & { schema?: string };

/** What `headwater sync` installs, which changes only grants. */
const IS_OF_SYNC = /\.headwater\.(?:protect|restrict_built|built)$/;
const IS_READ = /^(?:sql|plpgsql)$/;
/**
 * Trigger functions of PostgreSQL and its extensions, which set a time, a number or the user's name, or nothing at
 * all.
 */
const MOVES_NO_VALUES =
  /^(?:moddatetime|insert_username|autoinc|suppress_redundant_updates_trigger|triggered_change_notification|lo_manage|check_(?:primary|foreign)_key)$/;

/**
 * Spells out a composite return type, which Headwater does not know. The function's last query fills it by position.
 */
function withFields({ sql, language, fields }: RoutineRow & { sql: string }): string {
  return language === 'sql' && fields ? sql.replace(/^ RETURNS .*$/m, () => ` RETURNS TABLE(${fields})`) : sql;
}

function ofTrigger(
  trigger: TriggerRow & { sql: string },
  routine: (RoutineRow & { sql: string }) | undefined,
): Found[] {
  const { name, table, function_name: called, changes_row: changesRow, sql } = trigger;
  const program = { kind: 'trigger', of: `${table}.${name}`, table, changesRow, schema: routine?.schema } as const;
  if (routine) return [{ ...program, sql: `${routine.sql};\n${sql}`, isOpaque: !IS_READ.test(routine.language) }];
  return MOVES_NO_VALUES.test(called) ? [] : [{ ...program, sql }];
}

export async function readPrograms(database: ClientBase, prefixes: string[]): Promise<Programs> {
  const rows = async <Row extends QueryResultRow>(query: string, values: unknown[] = [prefixes]): Promise<Row[]> =>
    (await database.query<Row>(query, values)).rows;
  await database.query(BEGIN);
  const found = {
    routines: (await rows<RoutineRow>(QUERIES.ROUTINES)).filter(({ name }) => !IS_OF_SYNC.test(name)),
    triggers: (await rows<TriggerRow>(QUERIES.TRIGGERS)).filter(({ table }) => !IS_OF_SYNC.test(table)),
    rules: await rows<AttachedRow>(QUERIES.RULES),
    computed: await rows<AttachedRow & { spelled: string }>(QUERIES.COMPUTED),
    cascades: await rows<CascadeRow>(QUERIES.CASCADES),
    tables: await rows<{ name: string }>(QUERIES.ALL_TABLES, []),
    settings: await rows<{ path: string }>(QUERIES.SEARCH_PATH, []),
  };
  await database.query('ROLLBACK');

  const routines = await readDefinitions(database, QUERIES.ROUTINE_DEFINITIONS, found.routines);
  const triggers = await readDefinitions(database, QUERIES.TRIGGER_DEFINITIONS, found.triggers);
  const rules = await readDefinitions(database, QUERIES.RULE_DEFINITIONS, found.rules);
  const computed = await readDefinitions(database, QUERIES.COMPUTED_DEFINITIONS, found.computed);
  const byOid = indexBy(routines.read, ({ oid }) => oid);
  const ofRoutine = ({ name, signature }: RoutineRow): string => `${name}(${signature})`;
  const called = routines.read.filter((routine) => !routine.is_trigger);
  const lockedTables = new Set(computed.locked.map(({ table }) => table));
  const withSetup = ({ schema, ...program }: Found): Program => {
    const path = [found.settings[0]?.path ?? 'public', schema && `"${schema}"`].filter(isDefined);
    return { ...program, setup: `SET search_path = ${unique(path).join(', ')}` };
  };
  return {
    routines: [
      ...called.map((routine) => ({ name: routine.name, definition: withFields(routine) })),
      ...routines.locked.map(({ name }) => ({ name })),
    ],
    programs: [
      ...called
        .filter((routine) => routine.is_listed)
        .map((routine): Found => {
          const { schema, sql, language } = routine;
          return { kind: 'routine', of: ofRoutine(routine), schema, sql, isOpaque: !IS_READ.test(language) };
        }),
      ...triggers.read.flatMap((trigger) => ofTrigger(trigger, byOid.get(trigger.function_oid))),
      ...rules.read.map(({ name, table, sql }): Found => ({ kind: 'rule', of: `${table}.${name}`, table, sql })),
    ].map(withSetup),
    computed: computed.read.filter(({ table }) => !lockedTables.has(table)),
    cascades: found.cascades,
    tables: found.tables.map(({ name }) => name),

    unread: [
      ...routines.locked.filter((routine) => routine.is_listed).map(ofRoutine),
      ...[...triggers.locked, ...rules.locked].map(({ table, name }) => `${table}.${name}`),
      ...lockedTables,
    ],
  };
}
