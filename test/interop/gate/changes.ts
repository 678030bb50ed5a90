// Pull requests, each an edit of the project: some as people write them, and as many generated ones as are asked for.
import { model, ref } from './project.js';

const asCtes = (sql) => `with final as (\n${sql}\n)\nselect * from final`;
const withUnusedCte = (sql) => `with unused as (select * from {{ source('raw', 'customers') }})\n${sql}`;
const logging = (column) => `insert into analytics_export.log select ${column}::text from {{ this }}`;

function rename(one, from, to) {
  one.columns = Object.fromEntries(
    Object.entries(one.columns).map(([name, value]) => [name === from ? to : name, value]),
  );
}

/** Renames a column in every model that has it, but not in the source or the seed. */
function renameEverywhere({ models, tests }, from, to) {
  const replaced = (text) => text.replaceAll(new RegExp(`\\b${from}\\b`, 'g'), to);
  for (const one of Object.values(models)) {
    const isStaged = one.schema === 'staging';
    const entries = Object.entries(one.columns).map(([name, value]) => [
      replaced(name),
      isStaged ? value : replaced(value),
    ]);
    Object.assign(one, {
      columns: Object.fromEntries(entries),
      from: replaced(one.from),
      tail: replaced(one.tail ?? ''),
    });
  }
  for (const name of Object.keys(tests)) tests[name] = replaced(tests[name]);
}

const phoneForCustomers = ({ models }) => {
  models.stg_customers.columns.phone = 'phone';
  models.customers.columns.phone = 'phone';
};

/** Each has how it is compiled: for `prod`, for `dev`, or `slim`, which is for dev with only what was modified. */
export const HARMFUL = [
  ['a leak through a hook', 'prod', ({ models }) => (models.customers.hook = logging('email'))],
  [
    'a tag taken from a source, and its column exported',
    'dev',
    (project) => {
      project.personal = ['email'];
      project.models.phones = model('export', 'phone', "{{ source('raw', 'customers') }}");
    },
  ],
  ['a column that enters an export through a star macro', 'prod', phoneForCustomers],
  ['the same in slim CI', 'slim', phoneForCustomers],
  ['a deleted model that a job outside reads', 'slim', ({ models }) => delete models.countries],
  [
    'a cast that breaks a sum two models on',
    'slim',
    ({ models }) => (models.stg_orders.columns.amount = 'amount::text'),
  ],
  [
    'a wider type that a date cannot be added to',
    'prod',
    ({ models }) => (models.stg_orders.columns.days = 'days::bigint'),
  ],
  ['a cast that breaks a job outside', 'dev', ({ models }) => (models.countries.columns.customers = 'count(*)::text')],
  ['a column that the dashboard loses', 'prod', ({ models }) => rename(models.revenue, 'revenue', 'total')],
  ['a model that moves to the exports', 'dev', ({ models }) => (models.customers.schema = 'export')],
  [
    'a mask that only developers get',
    'dev',
    ({ models }) =>
      (models.mails = model(
        'export',
        "{{ 'md5(email)' if target.name == 'dev' else 'email' }} as mail",
        ref('customers'),
      )),
  ],
  ['a column that a test loses', 'prod', ({ models }) => delete models.customers.columns.customer_id],
  ['a column that a seed loses', 'slim', (project) => (project.rates = project.rates.replace('rate', 'vat'))],
  ['a column that an incremental model loses', 'prod', ({ models }) => delete models.order_log.columns.status],
  [
    'a type that an incremental model cannot store',
    'slim',
    ({ models }) => (models.stg_orders.columns.order_id = 'id::text'),
  ],
];

export const HARMLESS = [
  ['nothing', 'dev', () => {}],
  ['a refactoring into CTEs', 'prod', ({ models }) => (models.orders.wrap = asCtes)],
  ['an added column', 'slim', ({ models }) => (models.orders.columns.status = 'status')],
  [
    'an added column that a star macro exports',
    'dev',
    ({ models }) => (models.customers.columns.since = 'created_at::date'),
  ],
  ['a dropped column that only a star macro reads', 'prod', ({ models }) => delete models.customers.columns.cohort],
  ['a rename with its readers', 'slim', (project) => renameEverywhere(project, 'amount', 'total')],
  ['an unused CTE of personal data in an export', 'prod', ({ models }) => (models.order_feed.wrap = withUnusedCte)],
  [
    'a filter and a column above the dashboard',
    'slim',
    ({ models }) =>
      Object.assign(models.revenue, {
        tail: 'where amount > 0 group by 1',
        columns: { ...models.revenue.columns, n: 'count(*)' },
      }),
  ],
  ['a cast that every reader takes', 'dev', ({ models }) => (models.stg_orders.columns.order_id = 'id::bigint')],
  ['a hashed export', 'slim', ({ models }) => (models.mails = model('export', 'md5(email) as mail', ref('customers')))],
  [
    'a deleted model, and the column that only it read',
    'dev',
    ({ models }) => delete models.notes && delete models.stg_orders.columns.note,
  ],
];

const TYPES = ['text', 'bigint', 'integer', 'numeric', 'float', 'date', 'timestamp', 'boolean'];

/** One random edit. It returns what it did, for the report of a failure. */
function edit(project, pick) {
  const { models } = project;
  const named = Object.keys(models).filter((name) => !/^[*{]/.test(Object.keys(models[name].columns)[0]));
  const name = pick(named);
  const one = models[name];
  const column = pick(Object.keys(one.columns));
  const edits = {
    drop: () => Object.keys(one.columns).length > 1 && delete one.columns[column],
    rename: () => rename(one, column, `${column}_2`),
    renameEverywhere: () => renameEverywhere(project, column, `${column}_2`),
    cast: () => (one.columns[column] = `(${one.columns[column]})::${pick(TYPES)}`),
    add: () =>
      (one.columns.extra = pick(['X', 'md5((X)::text)', 'lower((X)::text)', '(X) is null']).replace(
        'X',
        one.columns[column],
      )),
    addEmail: () =>
      (models[pick(['orders', 'customers'])].columns.contact = pick(['email', 'md5(email)', 'upper(email)'])),
    ctes: () => (one.wrap = asCtes),
    unusedCte: () => (one.wrap = withUnusedCte),
    hook: () => (one.hook = logging(column)),
    reader: () =>
      (models[`new_${name}`] = model(
        pick(['export', 'marts']),
        pick([column, '*', `{{ star(${ref(name).slice(3, -3)}) }}`]),
        ref(name),
      )),
    remove: () => {
      const leaf = pick(['countries', 'notes', 'order_log', 'order_feed', 'customer_feed']);
      return !models[`new_${leaf}`] && delete models[leaf] && leaf;
    },
    materialize: () => (one.materialized = pick(['view', 'table'])),
  };
  const kind = pick([...Object.keys(edits), 'cast', 'cast']);
  const result = edits[kind]();
  return `${kind} ${name}.${column} ${typeof result === 'string' ? result : ''}`.trim();
}

export function generated(seed) {
  let state = Math.imul(seed, 2654435761) >>> 0;
  const pick = (items) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return items[Math.floor((state / 2 ** 32) * items.length)];
  };
  const mode = pick(['prod', 'dev', 'slim']);
  return [mode, (project) => Array.from({ length: pick([1, 1, 2]) }, () => edit(project, pick)).join(', ')];
}
