// SQL is read with the routines that snapshots have shown, and may write tables that its run does not list.
import { beforeEach, expect, test } from '@jest/globals';
import { exported } from '../../features/backup/exports.js';
import { random } from '../../properties/random.js';
import { apiAt, atLastDot } from '../../support/api.js';
import { facet, withSql } from '../../support/facts.js';
import { prove } from '../../support/proofs.js';
import { useServer } from '../../support/server.js';
import { tagsIn } from './support.js';

const server = useServer();
const CALL = 'select util.contact_of(id) as contact from shop.raw.orders';
let t;
let estates = 0;

async function estate() {
  const api = apiAt(server.url, `postgres://db${estates++}:5432`, undefined, atLastDot);
  const tags = { 'shop.raw.people': { tags: { tags: [{ key: 'pii', field: 'email' }] } } };
  await api.send(
    api.snapshot(0, { 'shop.raw.people': 'id:int email:text city:text', 'shop.raw.orders': 'id:int' }),
    api.datasetEvent('shop.raw.people', 0, { facets: tags }),
  );
  return api;
}

beforeEach(async () => {
  t = await estate();
});

const routine = (name, body) => ({
  name: `shop.util.${name}`,
  definition: `create function util.${name}(who int) returns text language sql as $$ ${body} $$`,
});
const reading = (column) => routine('contact_of', `select ${column} from shop.raw.people where id = who`);
const scan = (minute, routines, api = t) =>
  api.snapshot(minute, { 'shop.util.settings': 'id:int' }, { routines, complete: { prefix: 'shop.util.' } });
const run = (minute, sql = CALL, api = t) => withSql(api.done('j', minute, 'shop.raw.orders -> shop.marts.out'), sql);

async function send(...facts) {
  await t.send(...facts);
  await server.parsed();
}

/** The columns of people that feed the output at a minute. */
async function sources(minute, api = t) {
  return (await api.up('shop.marts.out.contact', minute)).filter((name) => name.includes('people'));
}

test('a call gets edges from the table that the function reads, though the scan came after the run', async () => {
  await send(run(1));
  await send(scan(2, [reading('email')]));
  expect(await tagsIn(t, 'shop.marts.out')).toEqual({ contact: 'certain' });
  const { edges } = await prove(t, 'shop.marts.out.contact', { direction: 'UPSTREAM' });
  expect(edges).toContain('shop.raw.people.email>shop.marts.out.contact');
});

test('routines that call routines are followed, and one that calls itself ends', async () => {
  const chain = [routine('first', 'select util.second(who)'), routine('second', 'select UTIL.Contact_Of(who)')];
  await send(
    scan(1, [...chain, reading('email'), routine('loop', 'select util.loop(who)')]),
    run(2, 'select util.first(id) as contact, util.loop(id) as other from shop.raw.orders'),
  );
  expect(await tagsIn(t, 'shop.marts.out')).toMatchObject({ contact: 'certain' });
});

test('each run sees the definition of its time, in any order', async () => {
  const facts = (api) => [
    scan(2, [reading('email')], api),
    scan(4, [reading('city')], api),
    scan(6, undefined, api),
    scan(8, [], api),
    scan(10, [{ name: 'shop.util.contact_of' }], api),
    scan(12, [reading('email')], api),
    ...[1, 3, 5, 7, 9, 11, 13].map((minute) => run(minute, CALL, api)),
  ];
  const [email, city] = [['shop.raw.people.email'], ['shop.raw.people.city']];
  for (const seed of [1, 2, 3]) {
    const api = await estate();
    for (const fact of random(`routines ${seed}`).shuffled(facts(api))) {
      await api.send(fact);
      await server.parsed();
    }
    const seen = await Promise.all([1, 3, 5, 7, 9, 11, 13].map((minute) => sources(minute + 0.5, api)));
    expect(seen).toEqual([email, email, city, city, [], city, email]);
  }
});

test('a routine of another namespace is not meant, but one of another spelling of it is', async () => {
  await send({ ...scan(1, [reading('email')]), namespace: 'postgres://other:5432' }, run(2));
  expect(await sources()).toEqual([]);
  await send({ ...scan(1, [reading('email')]), namespace: t.namespace.replace(':5432', '') });
  expect(await sources()).toEqual(['shop.raw.people.email']);
});

test("routines that come with the text take the place of a snapshot's", async () => {
  const event = run(2);
  event.job.facets.sql = facet({ query: CALL, headwater: { routines: [reading('city')] } });
  await send(scan(1, [reading('email')]), event);
  expect(await sources()).toEqual(['shop.raw.people.city']);
});

test('the gate runs the callers of a routine that a change defines anew', async () => {
  await send(scan(1, [reading('city')]), run(2));
  const flows = async (column) => {
    const { checkRun } = await t.gql(
      'mutation($record: JSON!) { checkRun(records: [{ record: $record }], dryRun: true) { check { remarks { message } } } }',
      { record: t.snapshot(3, {}, { routines: [reading(column)] }) },
    );
    return checkRun.check.remarks.map(({ message }) => message);
  };
  expect([await flows('city'), await flows('email')]).toEqual([[], ['pii would reach shop.marts.out.contact.']]);
});

test('an overload that a scan could not read is not taken for the one that it could', async () => {
  const other = {
    name: 'shop.util.contact_of',
    definition: "create function util.contact_of(who text) returns text language sql as $$ select 'none' $$",
  };
  await send(scan(1, [reading('email'), other]), scan(2, [{ name: other.name }, other]), run(3));
  expect(await tagsIn(t, 'shop.marts.out')).toEqual({ contact: 'certain' });
});

test('a malformed routine is skipped, and none is then taken as removed', async () => {
  await send(scan(1, [reading('email')]));
  const { text } = await t.post('/api/v1/snapshots', scan(2, [{ definition: 'no name' }]));
  await send(run(3));
  expect([JSON.parse(text).warnings, await sources()]).toEqual([
    [expect.stringContaining('routines[0].name must be text')],
    ['shop.raw.people.email'],
  ]);
});

test('a definition loses its secrets on the way in, and what is erased later', async () => {
  const body = "select nullif(email, 'Jane Roe') from shop.raw.people where id = who and email <> 'jo@corp.com'";
  await send(scan(1, [routine('contact_of', body)]), run(2));
  await t.mutate('textErase(texts: ["Jane Roe"], reason: "Asked")');
  await server.parsed();
  const journal = await exported(t.url);
  expect([/Jane Roe|jo@corp/.test(journal), journal.includes('nullif(email'), await sources()]).toEqual([
    false,
    true,
    ['shop.raw.people.email'],
  ]);
});

test('a table that only the SQL writes gets its edges, and not those of the listed output', async () => {
  const hook = 'insert into shop.audit.seen (who) select email from shop.raw.people';
  await send(run(1, `insert into shop.marts.out (id) select id from shop.raw.orders; ${hook}`));
  expect([await tagsIn(t, 'shop.audit.seen'), await tagsIn(t, 'shop.marts.out')]).toEqual([
    { who: 'certain' },
    { id: 'none' },
  ]);
  const seen = { dataset: { namespace: t.namespace, name: 'shop.audit.seen' } };
  expect(await t.up(seen)).toEqual(['shop.raw.people']);
  expect((await prove(t, 'shop.raw.people.email', { direction: 'DOWNSTREAM' })).edges).toEqual([
    'shop.raw.people.email>shop.audit.seen.who',
  ]);
  await prove(t, { asset: seen }, { direction: 'UPSTREAM', since: '2000-01-01' });

  // The run is read again, and its side write holds while that is pending.
  const { latestCursor } = await t.gql('{ latestCursor }');
  await send(t.snapshot(0.5, { 'shop.raw.orders': 'id:int total:int' }));
  expect((await t.changes(latestCursor, ['TAG_REMOVED'])).entries).toEqual([]);
});
