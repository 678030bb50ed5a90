import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { parseCheckpoint } from '../../../src/verifier/checkpoint.js';
import { verifyProof } from '../../../src/verifier/verify.js';
import { gatedParser } from '../../apply/parsing/support.js';
import { apiAt, time } from '../../support/api.js';
import { everything } from '../../support/everything.js';
import { withSql } from '../../support/facts.js';
import { prove, publicKey } from '../../support/proofs.js';
import { cypher, parsedAt, startServer, stopServers } from '../../support/server.js';
import { exported, problemsIn, unchecked } from '../backup/exports.js';

/** An email address would never have been stored. */
const ADDRESS = 'jane.doe, 12 elm street';
/** Each part has a character that no digest has. Four letters alone turn up in base64 by chance. */
const TRACE = /jane\.|elm street/;
const sqlFor = (address) => `select x from a where home <> '${address}'`;
let t;

const run = (job, minute, query = sqlFor(ADDRESS)) =>
  withSql(t.done(job, minute, `a -> ${job}`, { cols: `${job}.x <- a.x` }), query);
const erase = (text, rest = '') =>
  t.mutate(`textErase(texts: [${JSON.stringify(text)}], reason: "Request 12" ${rest})`, 'facts rebuilds');
const stored = async () =>
  JSON.stringify(
    await cypher(
      'MATCH (node) RETURN properties(node) AS own UNION ALL MATCH ()-[edge]->() RETURN properties(edge) AS own',
    ),
  ).toLowerCase();
const sqlOf = async (job) => (await t.job(job, 'runs { nodes { sql } }')).runs.nodes.map(({ sql }) => sql);

/** What the next erasure will leave. */
const nextMark = async () => `[erased ${(await t.ask('journal { size }')).size + 1}]`;

beforeEach(async () => {
  const api = apiAt((await startServer()).url, 'db');
  t = { ...api, send: (...facts) => api.send(...facts).then(() => parsedAt(api.url)) };
  await t.send(
    run('b', 1),
    run('b', 2),
    run('b', 3),
    run('c', 1, `${sqlFor(ADDRESS.toUpperCase())} -- c`),
    run('d', 1, 'select x from a'),
  );
  await t.tag('a.x', 'pii');
});
afterEach(stopServers);

test('an erasure reaches every fact with the text, and leaves hashes, proofs and lineage whole', async () => {
  const { envelope } = await prove(t, 'a.x');
  const journal = () => t.ask('journal { checkpoint facts(first: 7) { nodes { envelope } } }');
  const [before, mark] = [await journal(), await nextMark()];
  expect(await erase(ADDRESS, 'dryRun: true')).toEqual({ errors: [], facts: 4, rebuilds: false });
  expect(await stored()).toContain(ADDRESS);

  expect(await erase(ADDRESS)).toEqual({ errors: [], facts: 4, rebuilds: false });
  expect(await stored()).not.toMatch(TRACE);
  expect(await sqlOf('b')).toEqual(Array(3).fill(sqlFor(mark)));
  const past = await t.ask(`job(namespace: "db", name: "b", asOf: ${time(2)}) { facets }`);
  expect(past.facets.sql.query).toBe(sqlFor(mark));
  expect((await journal()).facts).toEqual(before.facts);
  expect(await t.ask('journal { fact(position: 1) { erasedBy { actor payload } } }')).toMatchObject({
    fact: { erasedBy: { actor: 'anonymous', payload: { command: 'textErase', reason: 'Request 12' } } },
  });
  expect(await problemsIn(await exported(t.url), [parseCheckpoint(before.checkpoint)])).toEqual([]);
  expect(verifyProof(envelope, [await publicKey(t)]).proof.edges).toHaveLength(3);

  const after = await prove(t, 'a.x');
  expect([after.edges, TRACE.test(JSON.stringify(after.proof))]).toEqual([['a.x>b.x', 'a.x>c.x', 'a.x>d.x'], false]);
  const answers = await everything(t);
  await t.mutate('graphRebuild');
  expect([await everything(t), await t.tags('b.x')]).toEqual([answers, ['pii']]);
});

test('the erased event stays a repeat, and a new one with the text is a fact of its own', async () => {
  const other = apiAt((await startServer({ fresh: false })).url, 'db');
  await other.send(run('b', 4));
  await erase(ADDRESS);
  await t.send(run('b', 1));
  expect(await stored()).not.toMatch(TRACE);
  await other.send(run('b', 5));
  await t.send(run('b', 6));
  expect((await sqlOf('b')).map((sql) => sql.includes(ADDRESS))).toEqual([true, true, false, false, false, false]);
  expect(await problemsIn(await exported(t.url))).toEqual([]);
});

test('a parse that is under way during an erasure does not bring the text back', async () => {
  await stopServers();
  const parser = gatedParser();
  const server = await startServer({ parser });
  t = apiAt(server.url, 'db');
  const held = parser.holdNext();
  await t.send(run('b', 1, `select nullif(x, '${ADDRESS}') as x from a`));
  const answer = await held;
  const mark = await nextMark();
  const { errors } = await erase(ADDRESS).finally(answer);
  // A server that stops first writes the parses that it has begun.
  await stopServers();
  expect([errors, parser.asked.at(-1).includes(ADDRESS)]).toEqual([[], true]);
  expect(await stored()).not.toMatch(TRACE);
  expect(await stored()).toContain(`\\"nullif(x, '${mark}')\\"`);
});

test('text in names, owners, reasons and warnings goes too, and the graph keeps its shape', async () => {
  const file = 'jane_doe';
  const facets = { [file]: { ownership: { owners: [{ name: 'Jane_Doe' }] }, tags: { tags: 'jane_doe' } } };
  await t.send(
    t.done('export', 4, `b -> ${file}`, { cols: `${file}.x <- b.x`, facets }),
    t.jobEvent('mail', 5, `${file} -> z`),
  );
  await t.mutate(`tagsAdd(assets: [${t.of(file)}], tags: ["hold"], reason: "Asked by jane_doe")`);
  const { latestCursor } = await t.gql('{ latestCursor }');
  const mark = await nextMark();
  expect(await erase(file)).toEqual({ errors: [], facts: 3, rebuilds: true });
  expect(await stored()).not.toContain('jane_doe');
  expect([await t.up('z'), await t.tags(`${mark}.x`), await t.owners(mark)]).toEqual([
    [mark, 'a', 'b'],
    ['hold', 'pii'],
    [mark],
  ]);
  expect((await t.ask(`audit(after: "${latestCursor}") { nodes { summary } }`)).nodes).toEqual([
    { summary: 'textErase from 3 facts' },
  ]);
  expect((await t.ask(`audit(filter: { asset: ${t.of(mark)}, kinds: [COMMAND] }) { nodes { reason } }`)).nodes).toEqual(
    [{ reason: `Asked by ${mark}` }],
  );
  expect((await prove(t, `${mark}.x`)).declarations).toContain(`tag hold on ${mark}`);
  expect(await problemsIn(await exported(t.url))).toEqual([]);
});

test('one erasure can follow another, even into its reason', async () => {
  await t.send(run('e', 1, sqlFor("Pat O''Brien") + sqlFor(ADDRESS)));
  const first = await nextMark();
  await t.mutate(`textErase(texts: ["${ADDRESS}"], reason: "For Pat O'Brien")`);
  const second = await nextMark();
  expect(await erase("pat o'brien")).toMatchObject({ facts: 2 });
  expect(await stored()).not.toContain("'brien");
  expect((await prove(t, 'e.x', { direction: 'UPSTREAM' })).proof.witnesses[0].sql).toBe(
    sqlFor(second) + sqlFor(first),
  );
  expect(await problemsIn(await exported(t.url))).toEqual([]);
});

test('an edit cannot hide behind an erasure, before it or after', async () => {
  const edit = (from, to) =>
    cypher('MATCH (f:Fact {position: 2}) SET f.payload = replace(f.payload, $from, $to)', { from, to });
  await edit('COMPLETE', 'ABORT');
  expect((await erase(ADDRESS)).errors[0].message).toContain('Fact 2 does not match its digest');
  await edit('ABORT', 'COMPLETE');
  await erase(ADDRESS);
  await edit('COMPLETE', 'ABORT');
  expect(await problemsIn(await unchecked(t.url))).toEqual([expect.stringContaining('Fact 2 was edited')]);
});

test('a text that would cost lineage, or cannot be meant, is refused and nothing changes', async () => {
  const before = await exported(t.url);
  for (const [text, message] of [
    ['2025', 'part of the structure'],
    ['columnLineage', 'part of the structure'],
    ['COMPLETE', 'part of the structure'],
    ['inputFields', 'part of the structure'],
    ['namespace', 'The naming rules'],
    ['abc', 'from 4 to'],
    ['request', 'The reason holds the text'],
    ['erased', 'part of the mark'],
    ['nowhere to be found', 'No fact holds'],
  ]) {
    expect([text, (await erase(text)).errors[0]?.message]).toEqual([text, expect.stringContaining(message)]);
  }
  expect((await exported(t.url)).split('\n').slice(1, -2)).toEqual(before.split('\n').slice(1, -2));
});

test('as many and as long texts as the limits allow are erased at once', async () => {
  const texts = Array.from({ length: 100 }, (_, i) => `é'${i} (`.padEnd(1000, 'x'));
  await t.send(run('e', 1, texts.join('|')));
  const mark = await nextMark();
  expect(await t.mutate(`textErase(texts: ${JSON.stringify(texts)}, reason: "All")`, 'facts')).toEqual({
    errors: [],
    facts: 1,
  });
  expect(await sqlOf('e')).toEqual([texts.map(() => mark).join('|')]);
});

test('with the setting, literals never reach the store', async () => {
  await stopServers();
  t = apiAt((await startServer({ stripSqlLiterals: true })).url, 'db');
  const definition = `create function f() returns text as $$ select '${ADDRESS}' $$ language sql`;
  await t.send(run('b', 1), t.snapshot(0, {}, { routines: [{ name: 'f', definition }] }));
  expect([await sqlOf('b'), await t.up('b.x'), TRACE.test(await stored())]).toEqual([[sqlFor('?')], ['a.x'], false]);
});

test("erasing a column's name is not refused though it puts the table's lineage in another order", async () => {
  await t.send(t.done('mix', 4, 'p q -> out', { cols: 'out.id <- p.x:copy p.y:copy; out.jane_doe <- q.x:masked' }));
  const mark = await nextMark();
  expect(await erase('jane_doe')).toEqual({ errors: [], facts: 1, rebuilds: true });
  expect([await t.up('out.id'), await t.up(`out.${mark}`)]).toEqual([['p.x', 'p.y'], ['q.x']]);
});
