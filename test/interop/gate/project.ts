// A small dbt project as data, so that a change is an edit of an object, and the warehouse around it.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Every personal value holds this, so that a search of the warehouse shows where they went. */
export const MARKER = 'marked';

export const WAREHOUSE = `
  create schema raw;
  create table raw.customers (id int, email text, phone text, country text, created_at timestamp, is_active boolean);
  create table raw.orders (id int, customer_id int, amount numeric(10,2), status text, ordered_on date, days int, note text);
  insert into raw.customers values (1, 'marked@a.example', 'marked 1', 'NO', now(), true), (2, 'marked@b.example', 'marked 2', 'SE', now(), true);
  insert into raw.orders values (1, 1, 12.5, 'paid', '2026-01-01', 2, 'a'), (2, 2, 7, 'paid', '2026-01-02', 3, 'b');
  create schema analytics_export;
  create table analytics_export.log (line text);
  create schema finance;
  create table finance.ledger (country text, total numeric)`;

/** What has arrived since the last build, so that an incremental model has something to add. */
export const NEW_ROWS = "insert into raw.orders values (3, 1, 4, 'paid', '2026-02-01', 1, 'c')";

/** A job outside the project, which reports its SQL. */
export const LEDGER =
  'insert into finance.ledger select upper(country), customers * 1.5 from analytics_marts.countries';
/** What the dashboard runs. Headwater knows only that it reads the table. */
export const DASHBOARD = "select date_trunc('year', month), sum(revenue) from analytics_marts.revenue group by 1";

const columns = (text) =>
  Object.fromEntries(text.split('; ').map((column) => [column.split(' as ').at(-1), column.split(' as ')[0]]));
export const ref = (name) => `{{ ref('${name}') }}`;
export const model = (schema, list, from, more = {}) => ({ schema, columns: columns(list), from, ...more });

export function newProject() {
  return {
    personal: ['email', 'phone'],
    rates: 'country,rate\nNO,0.25\nSE,0.2\n',
    tests: { stg_orders: 'order_id', customers: 'customer_id' },
    models: {
      stg_customers: model(
        'staging',
        'id as customer_id; email; country; created_at; is_active',
        "{{ source('raw', 'customers') }}",
        { materialized: 'view' },
      ),
      stg_orders: model(
        'staging',
        'id as order_id; customer_id; amount; status; ordered_on; days; note',
        "{{ source('raw', 'orders') }}",
        { materialized: 'view' },
      ),
      paid_orders: model(undefined, '*', `${ref('stg_orders')} where status = 'paid'`, { materialized: 'ephemeral' }),
      customers: model(
        'marts',
        'customer_id; email; country; extract(year from created_at) as cohort',
        `${ref('stg_customers')} where is_active`,
      ),
      orders: model(
        'marts',
        'order_id; amount; ordered_on; ordered_on + days as due_on; round(amount * rate::numeric, 2) as tax; country',
        `${ref('paid_orders')} join ${ref('stg_customers')} using (customer_id) join ${ref('rates')} using (country)`,
      ),
      revenue: model('marts', "date_trunc('month', ordered_on) as month; sum(amount) as revenue", ref('orders'), {
        tail: 'group by 1',
      }),
      countries: model('marts', 'country; count(*) as customers', ref('customers'), { tail: 'group by 1' }),
      order_log: model('marts', 'order_id; status', ref('stg_orders'), {
        materialized: 'incremental',
        tail: '{% if is_incremental() %} where order_id not in (select order_id from {{ this }}) {% endif %}',
      }),
      notes: model(undefined, 'order_id; note', ref('stg_orders'), { materialized: 'view' }),
      customer_feed: model('export', "{{ star(ref('customers'), except=['email']) }}", ref('customers')),
      order_feed: model('export', '*', ref('orders')),
    },
  };
}

const STAR = `{% macro star(from, except=[]) %}
  {%- if not execute %}{{ return('*') }}{% endif -%}
  {%- set kept = adapter.get_columns_in_relation(from) | map(attribute='name') | reject('in', except) | list -%}
  {{ kept | join(', ') if kept else '*' }}
{% endmacro %}`;

function sqlOf({ schema, materialized = 'table', hook, columns: list, from, tail = '', wrap = (sql) => sql }) {
  const settings = Object.entries({ schema, materialized, post_hook: hook }).filter(([, value]) => value);
  const items = Object.entries(list).map(([name, value]) => (name === value ? name : `${value} as ${name}`));
  return `{{ config(${settings.map(([key, value]) => `${key}=${JSON.stringify(value)}`).join(', ')}) }}
${wrap(`select ${items.join(', ')}\nfrom ${from} ${tail}`)}`;
}

export function writeProject(folder, { personal, rates, tests, models }, { PGHOST, PGPORT, PGUSER, PGPASSWORD }) {
  const output = (dbname, schema) => ({
    type: 'postgres',
    host: PGHOST,
    port: Number(PGPORT),
    user: PGUSER,
    password: PGPASSWORD,
    dbname,
    schema,
    threads: 1,
  });
  const properties = {
    sources: [
      {
        name: 'raw',
        tables: [
          { name: 'customers', columns: personal.map((name) => ({ name, config: { tags: ['pii'] } })) },
          { name: 'orders' },
        ],
      },
    ],
    models: Object.entries(tests).map(([name, column]) => ({
      name,
      columns: [{ name: column, data_tests: ['not_null'] }],
    })),
    exposures: [{ name: 'board', type: 'dashboard', owner: { name: 'ann' }, depends_on: ["ref('revenue')"] }],
  };
  const outputs = {
    prod: output('shop', 'analytics'),
    dev: output('shop', 'dbt_ann'),
    copy: output('copy', 'analytics'),
  };
  const files = {
    'dbt_project.yml': 'name: shop\nprofile: shop\n',
    'profiles.yml': JSON.stringify({ shop: { target: 'dev', outputs } }),
    'macros/star.sql': STAR,
    'seeds/rates.csv': rates,
    'models/properties.yml': JSON.stringify(properties),
    ...Object.fromEntries(Object.entries(models).map(([name, one]) => [`models/${name}.sql`, sqlOf(one)])),
  };
  rmSync(join(folder, 'models'), { recursive: true, force: true });
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}
