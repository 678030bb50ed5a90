// Finds where marker values are in a database, and compares that with the tags. A value that holds `mark_x` stands for
// data with the tag mark_x.
import type { Client } from 'pg';

const COLUMNS = `
SELECT concat_ws('.', current_database(), n.nspname, c.relname, a.attname) AS name,
  format('SELECT DISTINCT (regexp_matches(lower(%I::text), %L, %L))[1] AS tag FROM %I.%I', a.attname,
    'mark[_0-9:'' ]+([a-z]+)', 'g', n.nspname, c.relname) AS query
FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm') AND a.attnum > 0 AND NOT a.attisdropped
  AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'`;

const TAGGED = `query($namespace: String) { columns(filter: { namespace: $namespace }, first: 5000) {
  nodes { name dataset { name } tags { name } possibleTags { name } } } }`;

/** Each entry is a column and a tag. Only the columns that the database has are compared. */
export async function compareWithMarkers(database: Client, api, namespace: string) {
  const { rows } = await database.query(COLUMNS);
  const reached = new Set<string>();
  for (const { name, query } of rows) {
    for (const { tag } of (await database.query(query)).rows) reached.add(`${name} mark_${tag}`);
  }
  const real = new Set(rows.map(({ name }) => name));
  const { nodes } = (await api.gql(TAGGED, { namespace })).columns;
  const [certain = [], possible = []]: string[][] = ['tags', 'possibleTags'].map((kind) =>
    nodes
      .filter(({ name, dataset }) => real.has(`${dataset.name}.${name}`))
      .flatMap((column) => column[kind].map(({ name }) => `${column.dataset.name}.${column.name} ${name}`))
      .filter((entry) => entry.includes(' mark_')),
  );
  return {
    reached: reached.size,
    silent: [...reached].filter((entry) => !certain.includes(entry) && !possible.includes(entry)).sort(),
    onlyPossible: possible.filter((entry) => reached.has(entry)).sort(),
    false: certain.filter((entry) => !reached.has(entry)).sort(),
    falselyPossible: possible.filter((entry) => !reached.has(entry)).sort(),
  };
}
