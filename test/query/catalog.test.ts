import { beforeAll, expect, test } from '@jest/globals';
import { ASSET, apiAt, nameOf, namesOf } from '../support/api.js';
import { facet } from '../support/facts.js';
import { useServer } from '../support/server.js';

const server = useServer();
let t;
const column = (dataset, name) => ({ column: { namespace: 'db', dataset, name } });

beforeAll(async () => {
  t = apiAt(server.url, 'db');
  const describe = (description) => ({ documentation: { description } });
  await t.send(
    t.datasetEvent('shop.customers', 1, { schema: { 'shop.customers': 'id email_address firstName' } }),
    t.datasetEvent('shop.raw.orders', 2, {
      schema: { 'shop.raw.orders': 'id amount' },
      facets: { 'shop.raw.orders': describe('Käufe from the till') },
    }),
    t.datasetEvent('/lake/events/clicks', 3),
    t.done('build_mailing', 4, 'shop.customers -> mailing', { schema: { mailing: 'email' } }),
    t.datasetEvent('gone', 5, { schema: { gone: 'email' } }),
    t.done('drop', 6, '-> gone', { facets: { gone: { lifecycleStateChange: { lifecycleStateChange: 'DROP' } } } }),
  );
  const other = apiAt(server.url, 'other');
  await other.send(other.datasetEvent('shop.orders', 7, { schema: { 'shop.orders': 'amount' } }));
  await t.tag([column('shop.customers', 'email_address'), 'mailing.email', 'gone.email'], 'pii');
  await t.tag({ dataset: { namespace: 'db', name: 'shop.customers' } }, 'gold');
  await t.own(['mailing', { job: { namespace: 'db', name: 'build_mailing' } }], 'team:growth');
});

const BY_NAME = ['/lake/events/clicks', 'mailing', 'shop.customers', 'shop.raw.orders', 'shop.orders'];
const BY_AGE = ['shop.customers', 'shop.raw.orders', '/lake/events/clicks', 'mailing', 'shop.orders'];

test.each([
  ['NAME', BY_NAME],
  ['NAME_DESC', BY_NAME.toReversed()],
  ['OLDEST', BY_AGE],
  ['NEWEST', BY_AGE.toReversed()],
])('datasets and their columns page in the order %s', async (sort, expected) => {
  expect(namesOf(await t.pages((paged, body) => `datasets(sort: ${sort}, ${paged}) ${body}`, '{ name }', 2))).toEqual(
    expected,
  );
  const columns = {
    'shop.customers': ['id', 'email_address', 'firstName'],
    'shop.raw.orders': ['id', 'amount'],
    mailing: ['email'],
    'shop.orders': ['amount'],
  };
  expect(namesOf(await t.pages((paged, body) => `columns(sort: ${sort}, ${paged}) ${body}`, ASSET, 2))).toEqual(
    expected.flatMap((dataset) => (columns[dataset] ?? []).map((name) => `${dataset}.${name}`)),
  );
});

test.each([
  ['datasets', '{ namespace: "db", prefix: "shop." }', ['shop.customers', 'shop.raw.orders']],
  ['datasets', '{ prefix: "shop.o" }', ['shop.orders']],
  ['datasets', '{ tags: ["PII", "gold"] }', ['shop.customers']],
  ['datasets', '{ anyTags: ["pii", "unused"] }', ['mailing', 'shop.customers']],
  ['datasets', '{ untagged: true, namespace: "db" }', ['/lake/events/clicks', 'shop.raw.orders']],
  ['datasets', '{ untagged: false, unowned: true }', ['shop.customers']],
  ['datasets', '{ possibleTag: "gold" }', ['mailing']],
  ['datasets', '{ possibleTag: "pii" }', []],
  ['columns', '{ tag: "pii" }', ['mailing.email', 'shop.customers.email_address']],
  ['columns', '{ owner: "team:growth" }', ['mailing.email']],
  ['columns', '{ untagged: true }', ['shop.raw.orders.id', 'shop.raw.orders.amount', 'shop.orders.amount']],
  ['columns', '{ namespace: "other" }', ['shop.orders.amount']],
  ['jobs', '{ unowned: true }', ['drop']],
  ['jobs', '{ owner: "team:growth" }', ['build_mailing']],
])('%s with the filter %s', async (field, filter, expected) => {
  const page = await t.ask(
    `${field}(filter: ${filter}) { totalCount nodes ${field === 'columns' ? ASSET : '{ name }'} }`,
  );
  expect([namesOf(page), page.totalCount]).toEqual([expected, expected.length]);
});

test('namespaces, tags and owners count live assets', async () => {
  await t.mutate('tagDefine(tag: { name: "Unused", description: "Kept for later" })');
  await t.mutate('ownerDefine(owner: { name: "team:growth", contacts: [{ kind: "slack", value: "#growth" }] })');
  const counts = 'counts { datasets columns jobs }';
  expect(
    await t.gql(
      `{ namespaces { name ${counts} } tags { name description ${counts} } owners { name contacts { value } ${counts} } }`,
    ),
  ).toEqual({
    namespaces: [
      { name: 'db', counts: { datasets: 4, columns: 6, jobs: 2 } },
      { name: 'other', counts: { datasets: 1, columns: 1, jobs: 0 } },
    ],
    tags: [
      { name: 'gold', description: null, counts: { datasets: 1, columns: 3, jobs: 0 } },
      { name: 'pii', description: null, counts: { datasets: 2, columns: 2, jobs: 0 } },
      { name: 'unused', description: 'Kept for later', counts: { datasets: 0, columns: 0, jobs: 0 } },
    ],
    owners: [{ name: 'team:growth', contacts: [{ value: '#growth' }], counts: { datasets: 1, columns: 1, jobs: 1 } }],
  });
});

test('the tree splits names at dots and slashes, folders first', async () => {
  const level = async (prefix) =>
    (
      await t.ask(
        `browse(namespace: "db", prefix: "${prefix}") { nodes { name prefix datasetCount dataset { name } } }`,
      )
    ).nodes.map((entry) => [entry.name, entry.prefix ?? entry.dataset.name, entry.datasetCount].join(' '));
  expect(await level('')).toEqual(['lake /lake/ 1', 'shop shop. 2', 'mailing mailing 1']);
  expect(await level('shop.')).toEqual(['raw shop.raw. 1', 'customers shop.customers 1']);
  expect(await level('/lake/events/')).toEqual(['clicks /lake/events/clicks 1']);
});

const found = async (text, filter = '{}') =>
  (
    await t.gql(`query($text: String!) { search(text: $text, filter: ${filter}) { nodes { asset ${ASSET} } } }`, {
      text,
    })
  ).search.nodes.map(({ asset }) => nameOf(asset));

test.each([
  ['cust email', ['shop.customers.email_address']],
  ['email', ['mailing.email', 'shop.customers.email_address']],
  ['customers', ['shop.customers']],
  ['mailing', ['mailing', 'build_mailing']],
  ['NAME', ['shop.customers.firstName']],
  ['first_name', ['shop.customers.firstName']],
  ['emailAddress', ['shop.customers.email_address']],
  ['kaufe til', ['shop.raw.orders']],
  ['growth', ['mailing', 'build_mailing']],
  ['gold', ['shop.customers']],
  ['nameWords:* OR email~2', []],
  ['"(email_add*)^ \\ /', ['shop.customers.email_address']],
  ['*', []],
  ['', []],
])('a search for %j', async (text, expected) => {
  expect(await found(text)).toEqual(expected);
});

test('a search is narrowed, counted and paged', async () => {
  expect(await found('amount', '{ namespace: "other" }')).toEqual(['shop.orders.amount']);
  expect(await found('mailing', '{ kinds: [JOB] }')).toEqual(['build_mailing']);
  expect(await found('email', '{ tags: ["gold"] }')).toEqual(['shop.customers.email_address']);
  const counted = '{ value count }';
  expect(
    await t.ask(
      `search(text: "pii", first: 1) { totalCount counts { kinds ${counted} namespaces ${counted} tags ${counted} owners ${counted} } }`,
    ),
  ).toEqual({
    totalCount: 4,
    counts: {
      kinds: [
        { value: 'COLUMN', count: 2 },
        { value: 'DATASET', count: 2 },
      ],
      namespaces: [{ value: 'db', count: 4 }],
      tags: [
        { value: 'pii', count: 4 },
        { value: 'gold', count: 2 },
      ],
      owners: [{ value: 'team:growth', count: 2 }],
    },
  });
  const paged = await t.pages((page, body) => `search(text: "pii", ${page}) ${body}`, `{ asset ${ASSET} }`, 3);
  expect(paged.map(({ asset }) => nameOf(asset))).toEqual(await found('pii'));
});

test.each([
  ['customers.email_address', ['shop.customers.email_address'], []],
  ['ORDERS.amount', ['shop.raw.orders.amount', 'shop.orders.amount'], []],
  ['"raw"."orders"', ['shop.raw.orders'], []],
  ['clicks', ['/lake/events/clicks'], []],
  ['email', ['mailing.email'], []],
  ['gone', ['gone'], []],
  ['custmers.email_adress', [], ['shop.customers.email_address']],
  ['zebra', [], []],
])('the short name %s', async (name, matches, suggestions) => {
  const answer = await t.ask(`lookup(name: ${JSON.stringify(name)}) { matches ${ASSET} suggestions ${ASSET} }`);
  expect([namesOf(answer.matches), namesOf(answer.suggestions)]).toEqual([matches, suggestions]);
});

test("a steward's description replaces the producer's, is searchable, and can be taken back", async () => {
  const own = apiAt(server.url);
  await own.send(own.datasetEvent('a', 1, { schema: { a: [{ name: 'x', description: 'Reported' }] } }));
  await own.mutate(`descriptionSet(asset: ${own.of('a.x')}, description: "Quokka")`);
  await own.send(own.datasetEvent('a', 2, { schema: { a: [{ name: 'x', description: 'Newer' }] } }));
  expect([await own.read('a.x', 'description'), await found('quok')]).toEqual([{ description: 'Quokka' }, ['a.x']]);
  await own.mutate(`descriptionSet(asset: ${own.of('a.x')}, description: null)`);
  expect([await own.read('a.x', 'description'), await found('quok')]).toEqual([{ description: 'Newer' }, []]);
});

test('a dataset shows its kind, producers, consumers and last write', async () => {
  const own = apiAt(server.url, 'kafka://broker:9092');
  const view = { datasetType: facet({ datasetType: 'view' }) };
  await own.send(
    own.done('seed', 1, '-> a'),
    own.done('copy', 2, 'a -> b', { facets: { b: view }, cols: 'b.x <- cte.x' }),
    own.done('report', 3, 'a ->'),
    own.event('FAIL', 'seed', 4, '-> a'),
  );
  const read = (name) =>
    own.read(name, 'kind confirmed producers { name } consumers { name } lastWrite { state job { name } }');
  expect(await read('a')).toEqual({
    kind: 'TOPIC',
    confirmed: true,
    producers: [{ name: 'seed' }],
    consumers: [{ name: 'copy' }, { name: 'report' }],
    lastWrite: { state: 'COMPLETED', job: { name: 'seed' } },
  });
  expect([(await read('b')).kind, (await read('cte')).confirmed]).toEqual(['VIEW', false]);
  expect(await own.job('seed', 'inputs { name } outputs { name }')).toEqual({ inputs: [], outputs: [{ name: 'a' }] });
  expect(await own.job('report', 'inputs { name } outputs { name }')).toEqual({ inputs: [{ name: 'a' }], outputs: [] });
});
