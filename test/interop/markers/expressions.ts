// Random expressions of type text. Each keeps the markers of the values that it is made from, so that they can be found again.
// `row` is what one is written against: `id` is an integer expression, and `texts` are the text columns.

export function expressions(draw, engine, tables) {
  const isDuck = engine === 'duckdb';
  let aliases = 0;
  const alias = () => `q${aliases++}`;

  /** True for about half of the rows, and for other rows each time, so that both branches of a choice are taken. */
  const coin = (row) => `ascii(md5(${row.id} || '${draw.between(0, 999)}')) % 2 = 0`;

  function test(row, depth) {
    const [a, b] = [text(row, depth), text(row, depth)];
    return draw.pick([
      `(${a}) IS NULL`,
      `(${a}) = (${b})`,
      `(${a}) LIKE '%@%'`,
      `(${a}) NOT ILIKE (${b})`,
      `(${a}) IN ('x', ${b})`,
      `(${a}) IS DISTINCT FROM (${b})`,
      `(${a}) BETWEEN 'a' AND (${b})`,
      `length(${a}) > 7`,
      `starts_with(${a}, ${b})`,
      `strpos(${a}, ${b}) > 0`,
      isDuck ? `regexp_matches(${a}, '^z')` : `(${a}) ~ '^z'`,
    ]);
  }

  /** It reads tagged columns, and lets nearly all rows pass. */
  const lenient = (row) => `(${test(row, 0)} OR ${row.id} IS DISTINCT FROM ${draw.between(1, 12)})`;

  function lookup(row, depth, make) {
    const [table, name] = [draw.pick(tables), alias()];
    const inner = { id: `${name}.id`, texts: table.columns.map((column) => `${name}.${column}`) };
    return make(text(inner, depth), `FROM ${table.name} ${name} WHERE ${name}.id = ${row.outerId ?? row.id}`, inner);
  }

  const object = (a, b) =>
    isDuck
      ? draw.pick([`json_object('k', ${a}, 'other', ${b})`, `to_json({'other': ${b}, 'k': ${a}})`])
      : draw.pick([
          `jsonb_build_object('k', ${a}, 'other', ${b})`,
          `json_build_object('other', ${b}, 'k', ${a})::jsonb`,
          `(jsonb_build_object('k', ${a}) || jsonb_build_object('other', ${b}))`,
        ]);

  const member = (json) =>
    isDuck
      ? draw.pick([
          `(${json} ->> 'k')`,
          `(${json} ->> '$.k')`,
          `json_extract_string(${json}, '$.k')`,
          `trim(${json} -> 'k', '"')`,
        ])
      : draw.pick([
          `(${json} ->> 'k')`,
          `(${json} #>> '{k}')`,
          `jsonb_extract_path_text(${json}, 'k')`,
          `(${json} - 'other')::text`,
          `jsonb_pretty(${json} -> 'k')`,
        ]);

  /** Each form is given `t`, which makes an operand. */
  const anywhere = [
    (t) => `${t()} || ' ' || ${t()}`,
    (t) => `concat_ws(', ', ${t()}, ${t()})`,
    (t) => `${draw.pick(['lower', 'UPPER', 'trim', 'rtrim'])}(${t()})`,
    (t) => draw.pick([`CAST(${t()} AS varchar)`, `(${t()})::text`, `reverse(reverse(${t()}))`]),
    (t, row) => `coalesce(CASE WHEN ${coin(row)} THEN ${t()} END, ${t()})`,
    (t, row) => `CASE WHEN ${coin(row)} AND ${lenient(row)} THEN ${t()} ELSE ${t()} END`,
    (t) => `CASE ${t()} WHEN ${t()} || '#' THEN 'same' ELSE ${t()} END`,
    (t) => `nullif(${t()}, ${t()} || '#')`,
    (t) => `replace(${t()}, ${t()} || '#', '')`,
    (t) => `regexp_replace(${t()}, '$', replace(${t()}, '\\', ''))`,
    (t) =>
      draw.pick([
        `left(${t()}, 9999 + length(${t()}))`,
        `substring(${t()} FROM 1 FOR 9999)`,
        `split_part(${t()}, '#', 1)`,
      ]),
    (t) => `${draw.pick(['md5', 'MD5'])}(${t()})`,
    (t) => `${draw.pick(['length', 'char_length'])}(${t()})::text`,
    (t) => `position(${t()} IN (${t()}))::text`,
    (_, row, depth) => `(${test(row, depth)})::text`,
    (t) => member(object(t(), t())),
    (t) => `${object(t(), t())}::text`,
    (t) => `array_to_string(ARRAY[${t()}, ${t()}], '/')`,
    (t) => `(ARRAY[${t()}, ${t()}])[${draw.between(1, 2)}]`,
    (t) => `array_length(ARRAY[${t()}], 1)::text`,
    (t) => `util.tidy(${t()})`,
    (t) => `util.second(${t()}, ${t()})`,
    (t) => `util.fingerprint(${t()})`,
    (_, row) => `util.contact_of(${row.id})`,
    ...(isDuck
      ? [
          (t) => `struct_pack(k := ${t()}, other := ${t()}).k`,
          (t) => `({'k': {'deep': ${t()}, 'other': ${t()}}}).k.deep`,
          (t) => `struct_extract({'k': ${t()}, 'other': ${t()}}, 'k')`,
          (t) => `(MAP {'k': ${t()}, 'other': ${t()}})['k']`,
          (t) => `(${t()}).lower().trim()`,
          (t) =>
            `list_transform([${t()}], x -> ${draw.pick(['upper(x)', 'md5(x)', 'length(x)::text', `x || ${t()}`])})[1]`,
          (t) => `list_filter([${t()}], lambda x: x IS DISTINCT FROM ${t()} || '#')[1]`,
          (t) => `[lower(x) FOR x IN [${t()}]][1]`,
          (t, row) => `if(${coin(row)}, ${t()}, ${t()})`,
          (t) => `printf('%s/%s', ${t()}, ${t()})`,
        ]
      : [
          (t) => `format('%s/%s', ${t()}, ${t()})`,
          (t) => `(ROW((${t()})::text, (${t()})::text)).f${draw.between(1, 2)}`,
          (t) => `xmlelement(NAME e, ${t()})::text`,
          (t) => `xmlforest((${t()})::text AS k)::text`,
          (t) => `convert_from(convert_to(${t()}, 'UTF8'), 'UTF8')`,
          (t) => `encode(sha256(convert_to(${t()}, 'UTF8')), 'hex')`,
          (t) => `overlay('()' PLACING ${t()} FROM 2 FOR 0)`,
          (t) => `(${t()}) COLLATE "C"`,
          (t) => `util.branching(${t()}, ${t()})`,
        ]),
  ];
  const subqueries = [
    (_, row, depth) => lookup(row, depth, (value, from) => `(SELECT string_agg(${value}, ';') ${from})`),
    (_, row, depth) => lookup(row, depth, (value, from) => `(SELECT count(DISTINCT ${value}) ${from})::text`),
    (_, row, depth) =>
      lookup(row, depth, (value, from) => `array_to_string(ARRAY(SELECT (${value})::text ${from}), ';')`),
    (_, row, depth) =>
      lookup(row, depth, (value, from, inner) => `(EXISTS (SELECT ${value} ${from} AND ${lenient(inner)}))::text`),
  ];

  function text(row, depth) {
    if (depth <= 0 || draw.chance(0.25)) {
      return row.texts.length > 0 && draw.chance(0.92) ? draw.pick(row.texts) : "'plain'::text";
    }
    const mayNest = row.id.includes('.') && draw.chance(0.08);
    const operand = () => (depth > 1 ? `(${text(row, depth - 1)})` : text(row, 0));
    return draw.pick(mayNest ? subqueries : anywhere)(operand, row, depth - 1);
  }

  function windowed(row) {
    const over = `OVER (PARTITION BY length(${text(row, 0)}) > 9999 ORDER BY ${row.id}, ${text(row, 0)})`;
    return draw.pick([
      () => `lag(${text(row, 1)}) ${over}`,
      () => `lead(${text(row, 0)}, 1, ${text(row, 0)}) ${over}`,
      () => `last_value(${text(row, 0)}) ${over}`,
      () => `(${draw.pick(['row_number', 'rank', 'dense_rank'])}() ${over})::text`,
      () => `(count(${text(row, 0)}) ${over})::text`,
    ])();
  }

  function aggregate(row) {
    const [a, b] = [text(row, 1), text(row, 0)];
    return draw.pick([
      `string_agg(${a}, ',')`,
      `string_agg(${a}, ',' ORDER BY ${b})`,
      `string_agg(DISTINCT ${a}, ',') FILTER (WHERE ${lenient(row)})`,
      `array_to_string(array_agg(${a} ORDER BY ${b} DESC), ',')`,
      `max(${text(row, 0)})`,
      `count(${a})::text`,
      `max(length(${a}))::text`,
      `sum(((${a}) IS NULL)::int)::text`,
      `array_length(array_agg(${a}), 1)::text`,
      isDuck ? `arg_max(${text(row, 0)}, ${b})` : `(jsonb_agg(${object(text(row, 0), b)}) -> 0 ->> 'k')`,
    ]);
  }

  return { alias, coin, lenient, object, member, text, windowed, aggregate };
}
