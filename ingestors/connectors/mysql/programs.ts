// What moves values inside MySQL or MariaDB, apart from views. Each kind needs a grant of its own to be seen.
import { groupBy, unique } from '../../../src/base/collections.js';
import { quoted as quotedIn } from '../../sql/syntax/dialects.js';
import type { Catalog, Program } from '../database/catalog.js';
import type { Query } from './session.js';
import { inSchemas } from './tables.js';

type Programs = Pick<Catalog, 'routines' | 'programs' | 'computed' | 'cascades' | 'unread'>;
type Text = string | null;

const quoted = (...parts: string[]): string => parts.map((part) => quotedIn(part, 'mysql')).join('.');

export async function readPrograms(query: Query, schemas: readonly string[]): Promise<Programs> {
  const select = <Row extends unknown[]>(
    columns: string,
    view: string,
    schema: string,
    rest: string,
  ): Promise<Row[]> => {
    const [condition, values] = inSchemas(schema, schemas);
    return query(`SELECT ${schema}, ${columns} FROM information_schema.${view} WHERE ${condition} ${rest}`, values);
  };
  const parameters = groupBy(
    await select<[string, string, string, Text, string, string]>(
      'specific_name, routine_type, parameter_mode, parameter_name, dtd_identifier',
      'parameters',
      'specific_schema',
      'AND ordinal_position > 0 ORDER BY ordinal_position',
    ),
    (row) => quoted(...(row.slice(0, 3) as string[])),
  );
  const routines = (
    await select<[string, string, string, Text, Text]>(
      'routine_name, routine_type, dtd_identifier, routine_definition',
      'routines',
      'routine_schema',
      "AND routine_type IN ('FUNCTION', 'PROCEDURE') ORDER BY 1, 2, 3",
    )
  ).map(([schema, name, type, returned, body]) => {
    const list = (parameters.get(quoted(schema, name, type)) ?? []).map(
      ([, , , mode, parameter, kind]) => `${type === 'PROCEDURE' ? `${mode} ` : ''}${quoted(parameter)} ${kind}`,
    );
    const head = `CREATE ${type} ${quoted(schema, name)}(${list.join(', ')})${returned ? ` RETURNS ${returned}` : ''}`;
    return {
      kind: 'routine',
      name: `${schema}.${name}`,
      of: `${schema}.${name}(${type.toLowerCase()})`,
      schema,
      sql: body && `${head}\n${body}`,
    } as const;
  });
  const triggers = (
    await select<[string, string, string, string, string, Text]>(
      'trigger_name, event_object_table, action_timing, event_manipulation, action_statement',
      'triggers',
      'trigger_schema',
      'ORDER BY 1, 2',
    )
  ).map(([schema, name, table, timing, event, body]) => {
    const sql =
      body &&
      `CREATE TRIGGER ${quoted(schema, name)} ${timing} ${event} ON ${quoted(schema, table)} FOR EACH ROW\n${body}`;
    return { kind: 'trigger', of: `${schema}.${table}.${name}`, table: `${schema}.${table}`, schema, sql } as const;
  });
  const events = (
    await select<[string, string, Text]>('event_name, event_definition', 'events', 'event_schema', 'ORDER BY 1, 2')
  ).map(
    ([schema, name, body]) =>
      ({
        kind: 'event',
        of: `${schema}.${name}`,
        schema,
        sql: body && `CREATE PROCEDURE ${quoted(schema, name)}()\n${body}`,
      }) as const,
  );
  // MariaDB's defaults may be made from other columns, whose names it quotes.
  const computed = await select<[string, string, string, string]>(
    "table_name, column_name, coalesce(nullif(generation_expression, ''), column_default)",
    'columns',
    'table_schema',
    "AND (generation_expression <> '' OR (column_default LIKE '%`%`%' AND column_default NOT LIKE '''%' AND (version() LIKE '%MariaDB%' OR extra LIKE 'DEFAULT_GENERATED%'))) ORDER BY 1, 2, ordinal_position",
  );
  const keys = await select<[string, string, string, string, string, string, string]>(
    'k.table_name, k.constraint_name, k.referenced_table_schema, k.referenced_table_name, k.referenced_column_name, k.column_name',
    'key_column_usage k JOIN information_schema.referential_constraints r USING (constraint_schema, constraint_name, table_name)',
    'k.table_schema',
    "AND r.update_rule = 'CASCADE' AND k.referenced_table_name IS NOT NULL ORDER BY 1, 2, 3, k.ordinal_position",
  );

  const all = [...routines, ...triggers, ...events];
  return {
    routines: routines.map(({ name, sql }) => ({ name, definition: sql || undefined })),
    programs: all.flatMap(({ sql, schema, ...program }): Program[] =>
      sql ? [{ ...program, sql, setup: `USE \`${schema}\`` }] : [],
    ),
    computed: computed.map(([schema, table, name, sql]) => ({
      table: `${schema}.${table}`,
      spelled: quoted(schema, table),
      name: quoted(name),
      // MySQL puts a backslash before each quote.
      sql: /_\w+\\'/.test(sql) ? sql.replace(/\\(.)/g, '$1') : sql,
    })),
    cascades: [...groupBy(keys, ([schema, table, name]) => quoted(schema, table, name)).values()].map((pairs) => {
      const [[schema, table, name, parentSchema, parent]] = pairs;
      return {
        name,
        table: `${schema}.${table}`,
        parent: `${parentSchema}.${parent}`,
        columns: pairs.map(([, , , , , from, to]) => [from, to]),
      };
    }),
    unread: unique(all.flatMap(({ of, sql }) => (sql ? [] : of))),
  };
}
