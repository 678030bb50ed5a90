// Random queries. Each gives an integer `id` and then some text columns, so that any can be joined to any other.
import { expressions } from './expressions.js';

/** Few names, so that aliases often hide other columns. */
export const NAMES = ['email', 'name', 'phone', 'city', 'note', 'contact', 'label', 'body', 'detail', 'item'];

export function queries(draw, engine, tables) {
  const isDuck = engine === 'duckdb';
  const make = expressions(draw, engine, tables);
  const names = (count) => draw.some(NAMES, count, count);
  const rowOf = (...sources) => ({
    id: `${sources[0].alias}.id`,
    texts: sources.flatMap(({ alias, columns }) =>
      columns.map((column) => {
        const isOnly = sources.filter((source) => source.columns.includes(column)).length === 1;
        return draw.pick([
          `${alias}.${column}`,
          `${alias}."${column}"`,
          ...(isOnly ? [column, column.toUpperCase()] : []),
        ]);
      }),
    ),
  });

  function source(depth, ctes) {
    const alias = make.alias();
    if (depth > 0 && draw.chance(0.3)) {
      const { sql, columns } = query(depth - 1, ctes);
      if (draw.chance(0.8)) return { sql: `(${sql}) AS ${alias}`, alias, columns };
      const renamed = names(columns.length);
      return { sql: `(${sql}) ${alias} (id, ${renamed.join(', ')})`, alias, columns: renamed };
    }
    const { name, columns } = draw.pick(ctes.length > 0 && draw.chance(0.8) ? ctes : tables);
    return { sql: `${name} ${alias}`, alias, columns };
  }

  /** Something after a comma that is made from the row so far. */
  function lateral(row) {
    const [alias, [name], a, b] = [make.alias(), names(1), make.text(row, 1), make.text(row, 0)];
    const forms = [
      `LATERAL (SELECT ${a} AS ${name}) ${alias}`,
      `unnest(ARRAY[${a}, ${b}]) AS ${alias} (${name})`,
      `LATERAL (VALUES (${a}), (${b})) ${alias} (${name})`,
      ...(isDuck
        ? [`unnest(string_split(${a}, '#')) ${alias} (${name})`]
        : [
            `LATERAL jsonb_each_text(${make.object(a, b)}) ${alias} (${draw.pick([`k, ${name}`, `${name}, v`])})`,
            `regexp_split_to_table(${a}, '#') WITH ORDINALITY ${alias} (${name}, n)`,
            `LATERAL jsonb_to_record(jsonb_build_object('${name}', ${a}, 'other', ${b})) AS ${alias} (${name} text)`,
            `LATERAL util.contacts_of(${row.id}) ${alias} (${name}, other)`,
          ]),
    ];
    return { sql: draw.pick(forms), alias, columns: [name] };
  }

  function from(depth, ctes) {
    const sources = [source(depth, ctes)];
    let [{ sql }] = sources;
    if (draw.chance(0.35)) {
      const other = source(depth, ctes);
      sources.push(other);
      const on = draw.chance(0.3)
        ? 'USING (id)'
        : `ON ${other.alias}.id = ${sources[0].alias}.id AND ${make.lenient(rowOf(...sources))}`;
      sql += ` ${draw.pick(['JOIN', 'LEFT JOIN', 'INNER JOIN'])} ${other.sql} ${on}`;
    }
    if (draw.chance(0.12)) {
      const other = lateral({
        ...rowOf(...sources),
        texts: sources.flatMap(({ alias, columns }) => columns.map((c) => `${alias}.${c}`)),
      });
      sources.push(other);
      sql += `, ${other.sql}`;
    }
    const row = rowOf(...sources);
    return { sql: `FROM ${sql}${draw.chance(0.4) ? ` WHERE ${make.lenient(row)}` : ''}`, row, sources };
  }

  const list = (columns, value) => columns.map((column) => `${value()} AS ${column}`).join(', ');

  function select(depth, ctes, width) {
    const { sql, row } = from(depth, ctes);
    const columns = names(width);
    if (draw.chance(0.15)) {
      const having = draw.chance(0.3) ? ` HAVING count(${make.text(row, 0)}) < 9999` : '';
      const keys = draw.pick(['1', row.id, ...(isDuck ? ['ALL'] : [])]);
      return {
        sql: `SELECT ${row.id}, ${list(columns, () => make.aggregate(row))} ${sql} GROUP BY ${keys}${having}`,
        columns,
      };
    }
    const value = () => (draw.chance(0.1) ? make.windowed(row) : make.text(row, draw.between(0, 2)));
    return { sql: `SELECT ${draw.chance(0.1) ? 'DISTINCT ' : ''}${row.id}, ${list(columns, value)} ${sql}`, columns };
  }

  function starred(depth, ctes) {
    const one = source(depth, ctes);
    const { columns } = one;
    const [chosen, fresh] = [draw.pick(columns), NAMES.find((name) => !columns.includes(name)) ?? 'extra'];
    const others = columns.filter((column) => column !== chosen);
    const forms = [
      ['*', columns],
      [`${one.alias}.*, ${make.text(rowOf(one), 1)} AS ${fresh}`, [...columns, fresh]],
      ...(isDuck
        ? [
            [`* EXCLUDE (${chosen}), 'plain' AS ${fresh}`, [...others, fresh]],
            [`* REPLACE (${make.text(rowOf(one), 1)} AS ${chosen})`, columns],
            [`* RENAME (${chosen} AS ${fresh})`, columns.map((column) => (column === chosen ? fresh : column))],
            [`id, ${draw.pick(['trim', 'md5'])}(COLUMNS(* EXCLUDE (id)))`, columns],
            [`id, COLUMNS('^${chosen[0]}[^d]')`, columns.filter((column) => column[0] === chosen[0])],
            [`id, COLUMNS(c -> c LIKE '${chosen}%')`, [chosen]],
          ]
        : [
            [`id, (to_jsonb(${one.alias}) - '${chosen}')::text AS ${fresh}`, [fresh]],
            [`id, row_to_json(${one.alias}.*) ->> '${chosen}' AS ${fresh}`, [fresh]],
            [`(${one.alias}).*`, columns],
          ]),
      [`id, ${one.alias}::text AS ${fresh}`, [fresh]],
    ];
    const [items, made] = draw.pick(forms);
    return { sql: `SELECT ${items} FROM ${one.sql}`, columns: made };
  }

  function setOperation(depth, ctes, width) {
    const [left, right] = [select(depth, ctes, width), select(depth, ctes, width)];
    if (isDuck && draw.chance(0.3)) {
      return {
        sql: `${left.sql} UNION ALL BY NAME ${right.sql}`,
        columns: [...new Set([...left.columns, ...right.columns])],
      };
    }
    if (draw.chance(0.2)) {
      return { sql: `(${left.sql}) EXCEPT (SELECT * FROM (${right.sql}) r WHERE id = 1)`, columns: left.columns };
    }
    return { sql: `${left.sql} UNION${draw.pick([' ALL', ''])} ${right.sql}`, columns: left.columns };
  }

  /** An object is built in one query and taken apart in another. */
  function packed(depth, ctes) {
    const [{ sql, row }, [name]] = [from(depth, ctes), names(1)];
    const inner = `SELECT ${row.id}, ${make.object(make.text(row, 1), make.text(row, 0))} AS doc ${sql}`;
    return { sql: `SELECT id, ${make.member('doc')} AS ${name} FROM (${inner}) ${make.alias()}`, columns: [name] };
  }

  /** Each round moves the values one column on. */
  function recursive(depth, ctes) {
    const { sql, columns } = select(depth, ctes, 3);
    const step = `SELECT id, b, c, 'plain', n + 1 FROM walk WHERE n < 2`;
    const start = `SELECT id, ${columns.map((column) => `${column}::text COLLATE "C"`).join(', ')}, 0 FROM (${sql}) s`;
    return {
      sql: `WITH RECURSIVE walk (id, a, b, c, n) AS (${start} UNION ALL ${step}) SELECT id, a AS label, c AS note FROM walk`,
      columns: ['label', 'note'],
    };
  }

  function reshaped(depth, ctes) {
    const {
      sql,
      columns: [a, b, c],
    } = select(depth, ctes, 3);
    return draw.pick([
      { sql: `SELECT id, ${c}, k AS k2, v FROM (${sql}) UNPIVOT (v FOR k IN (${a}, ${b}))`, columns: [c, 'k2', 'v'] },
      { sql: `SELECT * FROM (UNPIVOT (${sql}) ON ${a}, ${b} INTO NAME k2 VALUE v)`, columns: [c, 'k2', 'v'] },
      {
        sql: `SELECT * FROM (PIVOT (SELECT id, 'k' || id % 2 AS k, ${a}, ${b} FROM (${sql})) ON k IN ('k0', 'k1') USING string_agg(${a}) GROUP BY id)`,
        columns: ['k0', 'k1'],
      },
    ]);
  }

  function withCtes(depth, outer, width) {
    const ctes = [...outer];
    const definitions = draw.times(1, 3, () => {
      const { sql, columns } = query(depth - 1, ctes);
      ctes.push({ name: `cte_${make.alias()}`, columns });
      return `${ctes.at(-1).name} AS (${sql})`;
    });
    const body = draw.chance(0.3) ? starred(0, ctes.slice(-1)) : select(0, ctes, width);
    return { sql: `WITH ${definitions.join(', ')} ${body.sql}`, columns: body.columns };
  }

  function query(depth, ctes = []) {
    const rare = [packed, recursive, ...(isDuck ? [reshaped] : [])];
    const usual = [
      select,
      select,
      select,
      select,
      starred,
      starred,
      setOperation,
      ...(depth > 0 ? [withCtes, withCtes, withCtes] : []),
    ];
    return draw.pick(draw.chance(0.1) ? rare : usual)(depth, ctes, draw.between(1, 4));
  }

  return { ...make, names, rowOf, query };
}
