// From the shop's events alone, what dbt and Airflow report comes out as their SQL has it.
import { beforeAll, expect, test } from '@jest/globals';
import { apiAt, namesOf } from '../../support/api.js';
import { shopEvents } from '../../support/everything.js';
import { prove } from '../../support/proofs.js';
import { useServer } from '../../support/server.js';

const namespace = 'postgres://localhost:5432';
const server = useServer();
let t;

function column(path) {
  const dot = path.lastIndexOf('.');
  return { column: { namespace, dataset: `shop.${path.slice(0, dot)}`, name: path.slice(dot + 1) } };
}

async function tagged(tag) {
  const { nodes } = await t.ask(
    `columns(filter: { namespace: "${namespace}", tags: ["${tag}"] }) { nodes { name dataset { name } } }`,
  );
  return namesOf(nodes)
    .filter((name) => name.startsWith('shop.'))
    .map((name) => name.slice(5));
}

beforeAll(async () => {
  t = apiAt(server.url, namespace);
  await t.sendBatch(shopEvents().filter(({ eventTime }) => eventTime < '2026-03-03'));
  await server.parsed();
  await t.tag(column('raw.customers.email'), 'email');
  await t.tag(column('raw.customers.phone'), 'phone');
});

const COPIES = [
  'marts.dim_customers.contact_email',
  'marts.mailing_list.recipient',
  'marts.vip_customers.vip_email',
  'raw.customers.email',
  'staging.stg_customers.email_address',
  'support.contacts.reply_to',
];

test('the email reaches its copies, and not its hash or the table that only joins on it', async () => {
  expect((await tagged('email')).toSorted()).toEqual([...COPIES, 'marts.fct_orders.receipt_title'].toSorted());
  const conversion = { dataset: { namespace, name: 'shop.marts.campaign_conversion' } };
  expect([await t.tags(conversion), await t.possibleTags(conversion)]).toEqual([[], []]);
  expect((await t.impact(column('marts.dim_customers.contact_email'))).datasets).toContain(
    'shop.marts.campaign_conversion',
  );
  expect(await t.down(column('staging.stg_customers.email_address'))).toContain('shop.marts.dim_customers.email_hash');
});

test('no dataset is named after a CTE, and nothing is blind or in doubt', async () => {
  expect((await t.list('datasets')).filter((name) => !name.startsWith('shop.'))).toEqual([]);
  expect(await t.ask('diagnosis { blindJobs { totalCount } sqlFindings { totalCount } }')).toEqual({
    blindJobs: { totalCount: 0 },
    sqlFindings: { totalCount: 0 },
  });
});

test('the phone number reaches callback, and has a proof', async () => {
  expect((await tagged('phone')).filter((name) => name.startsWith('support.'))).toEqual(['support.contacts.callback']);
  expect(await t.read(column('support.contacts.phone'), 'name')).toBeNull();
  expect((await prove(t, { asset: column('raw.customers.phone') })).labels).toContain(
    'shop.support.contacts.callback phone',
  );
});

test('later nights change only what their SQL changed', async () => {
  const { latestCursor } = await t.gql('{ latestCursor }');
  for (const event of shopEvents().filter(({ eventTime }) => eventTime > '2026-03-03')) await t.send(event);
  await server.parsed();
  expect((await t.changes(latestCursor, ['TAG_ADDED', 'TAG_REMOVED', 'POSSIBLE_TAG_ADDED'])).entries).toEqual([
    'TAG_ADDED shop.raw.customers.phone_number phone',
    'TAG_REMOVED shop.marts.fct_orders email',
    'TAG_REMOVED shop.marts.fct_orders.receipt_title email',
  ]);
  expect((await tagged('email')).toSorted()).toEqual(COPIES);
});
