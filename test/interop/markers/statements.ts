// Random statements and scripts. Each fills one new table, which `setup` creates first where the statement does not.
import { queries } from './queries.js';

/** What every warehouse has in its schema `util`. */
export function routinesOf(engine, { name, columns: [first, second] }) {
  if (engine === 'duckdb') {
    return {
      tidy: 'CREATE MACRO util.tidy(x) AS lower(trim(x))',
      second: 'CREATE MACRO util.second(x, y) AS CASE WHEN length(x) > 9999 THEN NULL ELSE y END',
      fingerprint: 'CREATE MACRO util.fingerprint(x) AS md5(x)',
      contact_of: `CREATE MACRO util.contact_of(wanted) AS (SELECT max(own.${first}) FROM ${name} own WHERE own.id = wanted)`,
    };
  }
  return {
    tidy: "CREATE FUNCTION util.tidy(text) RETURNS text LANGUAGE sql AS 'SELECT lower(trim($1))'",
    second:
      'CREATE FUNCTION util.second(x text, y text) RETURNS text RETURN CASE WHEN length(x) > 9999 THEN NULL ELSE y END',
    fingerprint: 'CREATE FUNCTION util.fingerprint(x text) RETURNS text LANGUAGE sql AS $$ SELECT md5(x) $$',
    contact_of: `CREATE FUNCTION util.contact_of(wanted int) RETURNS text LANGUAGE plpgsql AS $$
      DECLARE found_value text; BEGIN SELECT ${first} INTO found_value FROM ${name} WHERE id = wanted; RETURN found_value; END $$`,
    contacts_of: `CREATE FUNCTION util.contacts_of(wanted int) RETURNS TABLE (a text, b text) LANGUAGE sql
      AS $$ SELECT ${second}, ${first} FROM ${name} WHERE id = wanted $$`,
    branching: `CREATE FUNCTION util.branching(x text, y text) RETURNS text LANGUAGE plpgsql AS $$
      DECLARE result text := x; BEGIN IF y IS NULL THEN result := result || '?'; END IF; RETURN result; END $$`,
  };
}

export function statementOf(draw, engine, tables, target) {
  const make = queries(draw, engine, tables);
  const { sql: query, columns } = make.query(draw.between(0, 2));
  const own = make.names(columns.length);
  const table = (name, key = '') => `TABLE ${name} (id int${key}, ${own.map((column) => `${column} text`).join(', ')})`;
  const setup = `CREATE ${table(target)}`;
  const withRows = `CREATE ${table(target, ' PRIMARY KEY')}; INSERT INTO ${target} (id) VALUES (1), (3), (4), (6), (7), (9), (11)`;
  const all = `id, ${own.join(', ')}`;
  const shuffled = `id, ${draw.shuffled(own).join(', ')}`;
  // One row for each id, as an update needs.
  const once = `SELECT id, ${columns.map((column) => `string_agg(${column}, ' ') AS ${column}`).join(', ')} FROM (${query}) once GROUP BY id`;
  const row = { id: 's.id', texts: columns.map((column) => `s.${column}`) };
  const assignments = () => own.map((column) => `${column} = ${make.text(row, 1)}`).join(', ');
  const values = (from) => own.map(() => make.text(from, 1)).join(', ');
  const scratch = `scratch_${draw.between(0, 1e9)}`;

  const plain = [
    () => ({ sql: `CREATE TABLE ${target} AS ${query}` }),
    () => ({ sql: `CREATE TABLE ${target} AS (${query})` }),
    () => ({ sql: `CREATE VIEW ${target} AS ${query}`, isView: true }),
    () => ({ sql: `CREATE TABLE ${target} (${all}) AS ${query}` }),
    () => ({ setup, sql: `INSERT INTO ${target} ${query}` }),
    () => ({ setup, sql: `INSERT INTO ${target} (${shuffled}) ${query}` }),
  ];
  const others = [
    () => ({ setup: withRows, sql: `UPDATE ${target} AS t SET ${assignments()} FROM (${once}) s WHERE s.id = t.id` }),
    () => ({
      setup: withRows,
      sql: `MERGE INTO ${target} t USING (${once}) s ON s.id = t.id WHEN MATCHED THEN UPDATE SET ${assignments()}
        WHEN NOT MATCHED THEN INSERT (${shuffled}) VALUES (s.id, ${values(row)})`,
    }),
    () => ({
      setup: withRows,
      sql: `INSERT INTO ${target} (${all}) ${once} ON CONFLICT (id) DO UPDATE SET ${own[0]} = excluded.${draw.pick(own)}`,
    }),
    () => ({
      sql: `CREATE TEMP TABLE ${scratch} AS ${query}; CREATE TABLE ${target} AS SELECT * FROM ${scratch}; DROP TABLE ${scratch}`,
    }),
    () => ({
      setup,
      sql: `CREATE TEMP ${table(scratch)}; INSERT INTO ${scratch} (id, ${own[0]}) SELECT id, ${tables[0].columns[0]} FROM ${tables[0].name};
        TRUNCATE ${scratch}; INSERT INTO ${scratch} ${query}; INSERT INTO ${target} (${shuffled}) SELECT * FROM ${scratch}; DROP TABLE ${scratch}`,
    }),
    () => ({ sql: `CREATE TABLE ${target} AS ${query}; ALTER TABLE ${target} RENAME COLUMN ${columns[0]} TO renamed` }),
    () => ({
      sql: `CREATE TABLE ${target}_next AS ${query}; ALTER TABLE ${target}_next RENAME TO ${target.split('.').at(-1)}`,
    }),
    ...(engine === 'duckdb'
      ? [
          () => ({
            setup,
            sql: `INSERT INTO ${target} BY NAME SELECT id, ${columns[0]} AS ${own.at(-1)} FROM (${query})`,
          }),
          () => ({
            sql: `SET VARIABLE kept = (SELECT left(string_agg(DISTINCT ${columns[0]}), 900) FROM (${query}));
              CREATE TABLE ${target} AS SELECT id, getvariable('kept') AS note, 'plain' AS label FROM ${tables[0].name}`,
          }),
        ]
      : [
          () => ({
            setup,
            sql: `DO $$ DECLARE s record; BEGIN FOR s IN ${query.replaceAll(/\bs\b/g, 'src')} LOOP
              INSERT INTO ${target} (${shuffled}) VALUES (s.id, ${values(row)}); END LOOP; END $$`,
          }),
          () => ({
            setup,
            sql: `DO $body$ DECLARE kept text; BEGIN SELECT string_agg(DISTINCT ${columns[0]}, ' ') INTO kept FROM (${query}) found_rows;
              IF length(kept) < 0 THEN kept := NULL; END IF; INSERT INTO ${target} (id, ${own[0]}) VALUES (1, kept); END $body$`,
          }),
          () => ({
            setup,
            sql: `CREATE TEMP TABLE ${scratch} AS ${query};
              WITH moved AS (DELETE FROM ${scratch} RETURNING *) INSERT INTO ${target} (${shuffled}) SELECT * FROM moved; DROP TABLE ${scratch}`,
          }),
        ]),
  ];
  return draw.pick(draw.chance(0.65) ? plain : others)();
}
