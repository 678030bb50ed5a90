import { beforeAll, expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { ProofIndex } from '../../../src/features/proofs/views/words.js';
import { tagsFacet } from '../../conformance/scenario.js';
import { apiAt } from '../../support/api.js';
import { at, withSql } from '../../support/facts.js';
import { governed } from '../../support/governance.js';
import { proofFile, prove } from '../../support/proofs.js';
import { parsedAt, useServer } from '../../support/server.js';

const server = useServer();
let t;
const tag = 'pii';

beforeAll(async () => {
  t = apiAt(server.url);
  const load = (job, minute, source) => t.done(job, minute, `a -> ${job}`, { cols: `${job}.x <- a.${source}` });
  const insert = (minute, source) =>
    withSql(load('kept', minute, source), `insert into kept (x) select ${source} from a`);
  await t.send(
    t.done('partly', 1, 'a -> b', { cols: 'b.id <- a.id', schema: { a: 'id mail', b: 'id contact' } }),
    t.done('on', 2, 'b -> c', { cols: 'c.contact <- b.contact; c.hash <- b.contact:masked' }),
    t.done('blind', 1, 'a -> dark', { schema: { dark: 'p q' } }),
    load('stale', 1, 'mail'),
    load('stale', 2, 'id'),
    insert(1, 'mail'),
    insert(2, 'id'),
  );
  await parsedAt(t.url);
  await t.tag('a.mail', tag);
  await t.mutate(`tagsRuleOut(assets: [${t.of('dark.q')}], tags: ["pii"], reason: "A counter")`);
});

async function possibleIn(of, options?) {
  const { proof, name } = await prove(t, of, options);
  const index = new ProofIndex(proof);
  return proof.possible.map((one) => `${name(one.asset)} ${index.doubtOf(one).kind}: ${index.pathOf(one)}`).toSorted();
}

const CONTACT = 'c.contact NO_LINEAGE: a.mail · a ⇢ b.contact → c.contact';
const DOWNSTREAM = [
  'b.contact NO_LINEAGE: a.mail · a ⇢ b.contact',
  CONTACT,
  'dark BLIND_EDGE: a.mail · a ⇢ dark',
  'dark.p BLIND_EDGE: a.mail · a ⇢ dark · dark.p',
  'stale.x OLD_ROWS: a.mail ⇢ stale.x',
];

test('a proof of a tag or of its column lists where it is only possible, each with its path and reason', async () => {
  expect([await possibleIn({ tag }), await possibleIn('a.mail')]).toEqual([DOWNSTREAM, DOWNSTREAM]);
});

test('so do proofs of a dataset, of a run, and of a column upstream', async () => {
  const run = (await t.job('on', 'runs { nodes { id } }')).runs.nodes[0].id;
  for (const [of, direction] of [['a'], ['c', 'UPSTREAM'], [{ run }], ['c.contact', 'UPSTREAM']]) {
    expect(await possibleIn(of, { direction, asOf: new Date(Date.now() + 60_000).toISOString() })).toContain(CONTACT);
  }
});

test('a proof of a tag follows old rows, and stays a proof of one instant', async () => {
  const { proof, labels, edges } = await prove(t, { tag });
  expect([proof.question.since, proof.changes]).toEqual([undefined, []]);
  expect([labels, edges]).toEqual([expect.arrayContaining(['kept.x pii']), expect.arrayContaining(['a.mail>kept.x'])]);
  expect((await prove(t, 'a.mail')).labels).toContain('kept.x pii');
});

test('a depth that cuts off a possible tag says so', async () => {
  const { proof, name } = await prove(t, { tag }, { depth: 1 });
  expect([proof.truncated, proof.possible.map(({ asset }) => name(asset)).includes('c.contact')]).toEqual([
    true,
    false,
  ]);
});

test('a doubt is shown even before any tag is declared', async () => {
  const { proof } = await prove(t, 'c.contact', { direction: 'UPSTREAM', asOf: at(9) });
  expect([proof.possible, proof.doubts.map(({ kind }) => kind)]).toEqual([[], ['NO_LINEAGE']]);
  expect(await proofFile(t, 'c.contact', { direction: 'UPSTREAM', asOf: at(9), format: 'HTML' })).not.toContain(
    'No job on',
  );
});

test('every view has them', async () => {
  const view = (format) => proofFile(t, { tag }, { format });
  const [reason, path] = [expect.stringContaining('left b.contact out of its column lineage'), CONTACT.split(': ')[1]];
  expect(parse(await view('CSV'), { columns: true, bom: true })).toContainEqual(
    expect.objectContaining({ record: 'possible tag', dataset: 'c', column: 'contact', name: tag, reason, path }),
  );
  expect(Object.values(JSON.parse(await view('PROV')).wasInfluencedBy)).toContainEqual(
    expect.objectContaining({ 'hw:possibleTag': tag, 'hw:reason': reason, 'hw:path': path }),
  );
  const page = (await view('HTML')).replace(/<[^>]+>/g, '');
  expect([page, page]).toEqual([reason, expect.stringContaining(path)]);
});

test('a tag or an edge that an enclosed event states comes with the fact that ended it', async () => {
  const u = apiAt(server.url);
  const OVERWRITE = { lifecycleStateChange: { lifecycleStateChange: 'OVERWRITE' } };
  await u.send(
    u.done('job', 1, 'a -> b c', { cols: 'b.x <- a.x; c.x <- a.x', facets: { a: tagsFacet(['old', 'true', 'x']) } }),
    u.done('job', 2, 'other -> c', { cols: 'c.x <- other.x', facets: { c: OVERWRITE } }),
    u.done('job', 3, 'a ->', { facets: { a: tagsFacet() } }),
  );
  const { proof, edges, labels } = await prove(u, 'a.x');
  expect([edges, labels, proof.facts.map(({ payload }) => Date.parse(payload.eventTime))]).toEqual([
    ['a.x>b.x'],
    [],
    [1, 2, 3].map((minute) => Date.parse(at(minute))),
  ]);
});

test('a malformed facet, which the graph skipped, is no obstacle to a proof', async () => {
  const u = apiAt(server.url);
  const tags = { tags: { tags: [{ key: 'good', field: 'x' }, { key: 7 }] } };
  await u.send(u.done('job', 1, 'a -> b', { cols: 'b.x <- a.x', facets: { a: tags } }));
  expect((await prove(u, 'a.x')).labels).toEqual([]);
});

test('rows of which nothing is known keep a tag for certain only if its policy says so', async () => {
  await governed(server.url).apply({ tags: { held: { retained: true } } });
  await t.tag('a.mail', 'held');
  const { labels } = await prove(t, { tag: 'held' });
  expect(labels.filter((label) => label.startsWith('stale.x'))).toEqual(['stale.x held']);
  expect(await possibleIn({ tag })).toContain('stale.x OLD_ROWS: a.mail ⇢ stale.x');
});
