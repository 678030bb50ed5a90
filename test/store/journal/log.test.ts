import { createPublicKey, hash, verify } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import canonicalize from 'canonicalize';
import { openCheckpoint, parseCheckpoint } from '../../../src/verifier/checkpoint.js';
import { isConsistent, isIncluded, leafHash } from '../../../src/verifier/merkle.js';
import { verifyProof } from '../../../src/verifier/verify.js';
import { exported, imported, problemsIn, unchecked } from '../../features/backup/exports.js';
import { apiAt } from '../../support/api.js';
import { prove, publicKey } from '../../support/proofs.js';
import { cypher, keyFolders, startServer, stopServers } from '../../support/server.js';

const bytes = (text) => Buffer.from(text, 'base64');
let t;
let keyDir;
let folders = 0;

const checkpoint = async (api = t) => (await api.ask('journal { checkpoint }')).checkpoint;
const runs = (from, to) =>
  Array.from({ length: to - from }, (_, i) => t.done('ab', from + i, 'a -> b', { cols: 'b.x <- a.x' }));

beforeEach(async () => {
  keyDir = join(keyFolders, `log-${++folders}`);
  t = apiAt((await startServer({ keyDir })).url, 'db');
  await t.sendBatch(runs(0, 6));
  await t.tag('a.x', 'pii');
});
afterEach(stopServers);

test('a checkpoint is a signed note that the verifier key alone can check', async () => {
  const { checkpoint: note, key, origin, root } = await t.ask('journal { checkpoint origin root key { verifierKey } }');
  const [text, signature] = note.split('\n\n');
  expect(text).toBe(`${origin}\n7\n${root}`);
  const [, name, id, typed] = /^([^+]+)\+(\w{8})\+(.+)$/.exec(key.verifierKey);
  expect(id).toBe(hash('sha256', Buffer.concat([Buffer.from(`${name}\n`), bytes(typed)])).slice(0, 8));
  const signed = bytes(signature.replace(`— ${origin} `, ''));
  const ed25519 = createPublicKey({
    format: 'jwk',
    key: { kty: 'OKP', crv: 'Ed25519', x: bytes(typed).toString('base64url', 1) },
  });
  expect([
    bytes(typed)[0],
    signed.toString('hex', 0, 4),
    verify(null, Buffer.from(`${text}\n`), ed25519, signed.subarray(4)),
  ]).toEqual([1, id, true]);
  expect(openCheckpoint(`${note}— witness AAAAAAAA\n`, [ed25519]).size).toBe(7);
  expect(() => openCheckpoint(note.replace('\n7\n', '\n6\n'), [ed25519])).toThrow('no valid signature');
});

test('two servers that write at once grow one tree, whose proofs hold', async () => {
  const old = parseCheckpoint(await checkpoint());
  const other = apiAt((await startServer({ fresh: false, keyDir })).url, 'db');
  await Promise.all(runs(6, 36).map((event, i) => [t, other][i % 2].sendOne(event)));
  const now = openCheckpoint(await checkpoint(other), [await publicKey(t)]);
  const { consistencyProof } = await t.ask('journal { consistencyProof(from: 7) { hashes } }');
  expect([now.size, isConsistent(old, now, consistencyProof.hashes.map(bytes))]).toEqual([37, true]);

  const page = (order) =>
    t.pages(
      (paged, selection) => `journal { facts(${order} ${paged}) ${selection} }`,
      '{ position envelope }',
      16,
      (answer) => answer.facts,
    );
  const facts = await page('');
  expect(await page('newestFirst: true')).toEqual(facts.toReversed());
  expect(facts).toHaveLength(37);
  for (const { position, envelope } of facts) {
    const { inclusionProof } = await t.ask(`journal { inclusionProof(position: ${position}) { hashes } }`);
    expect(envelope).toBe(canonicalize(JSON.parse(envelope)));
    expect(isIncluded(leafHash(envelope), position - 1, 37, inclusionProof.hashes.map(bytes), now.root)).toBe(true);
  }
  await expect(t.ask('journal { inclusionProof(position: 38) { root } }')).rejects.toThrow('from 1 to 37');
});

test('the key is readable by its owner alone, and neither half is in Neo4j', async () => {
  await t.mutate('journalKeyRotate');
  const file = join(keyDir, 'signing-key.pem');
  const halves = [readFileSync(file, 'utf8'), (await t.ask('journal { key { pem } }')).key.pem].map(
    (pem) => pem.split('\n')[1],
  );
  const stored = JSON.stringify(await cypher('MATCH (node) RETURN properties(node) AS node'));
  expect([statSync(file).mode & 0o777, halves.filter((half) => stored.includes(half))]).toEqual([0o600, []]);
});

test('after a rotation the old key vouches for the new, and what it signed stays valid', async () => {
  const [old, { envelope }] = [await publicKey(t), await prove(t, 'a.x')];
  const { key, handover } = await t.mutate('journalKeyRotate', 'key { fingerprint } handover');
  const { size } = openCheckpoint(handover, [old]);
  const journal = await t.ask(`journal { retiredKeys { pem } fact(position: ${size}) { payload } }`);
  expect(journal.fact.payload).toMatchObject({ command: 'journalKeyRotate', to: key.fingerprint });
  expect(verifyProof(envelope, [createPublicKey(journal.retiredKeys[0].pem)]).proof.edges).toHaveLength(1);
  const note = await checkpoint();
  expect(() => openCheckpoint(note, [old])).toThrow('no valid signature');
  expect(openCheckpoint(note, [old, await publicKey(t)]).size).toBe(size);
  expect(
    readdirSync(join(keyDir, 'retired'))
      .map((name) => readFileSync(join(keyDir, 'retired', name), 'utf8'))
      .join(),
  ).not.toContain('PRIVATE');
});

test('a key never signs two checkpoints that disagree, as it could after an old backup is restored', async () => {
  const backup = await exported(t.url);
  await t.sendBatch(runs(6, 8));
  await checkpoint();
  await stopServers();
  t = apiAt((await startServer({ keyDir })).url, 'db');
  await imported(t.url, backup);
  await expect(checkpoint()).rejects.toThrow('no longer agrees with the checkpoint of size 9');
  await t.sendBatch(runs(10, 15));
  await expect(prove(t, 'a.x')).rejects.toThrow('journal rotate');
  expect(await t.mutate('journalKeyRotate', 'handover')).toEqual({ errors: [], handover: null });
  expect(parseCheckpoint(await checkpoint()).size).toBe(13);
});

test.each([
  [
    'an edited payload',
    "MATCH (f:Fact {position: 7}) SET f.payload = replace(f.payload, 'pii', 'fun')",
    'Fact 7 was edited: its payload',
  ],
  [
    'an edited facet',
    "MATCH (c:Content) SET c.text = replace(c.text, 'IDENTITY', 'SECRET')",
    'Fact 1 was edited: its payload',
  ],
  ['a deleted facet', 'MATCH (c:Content) DELETE c', 'Fact 1 was edited: its payload'],
  [
    'an edited actor',
    "MATCH (f:Fact {position: 3}) SET f.envelope = replace(f.envelope, 'anonymous', 'alice')",
    'Fact 3 was edited: its envelope',
  ],
  ['a removed fact', 'MATCH (f:Fact {position: 3}) DELETE f', 'Fact 4 stands where fact 3 should'],
  ['a removed last fact', 'MATCH (f:Fact {position: 7}) DELETE f', 'There are 6 facts, and there should be 7'],
  [
    'two swapped facts',
    'MATCH (a:Fact {position: 2}), (b:Fact {position: 5}) SET a.position = 0 SET b.position = 2 SET a.position = 5',
    'Fact 5 stands where fact 2 should',
  ],
])('verification finds %s', async (_, tampering, problem) => {
  expect(await problemsIn(await exported(t.url))).toEqual([]);
  await cypher(tampering);
  expect((await problemsIn(await unchecked(t.url)))[0]).toContain(problem);
  await expect(exported(t.url)).rejects.toThrow(`409 This export could not be imported. ${problem}`);
});

test('only a kept checkpoint shows a history that was rewritten whole, or cut back', async () => {
  const kept = parseCheckpoint(await checkpoint());
  await stopServers();
  t = apiAt((await startServer({ keyDir: `${keyDir}-other` })).url, 'db');
  await cypher('MATCH (head:Head) SET head.origin = $origin', { origin: kept.origin });
  await t.sendBatch(runs(1, 6));
  expect(await problemsIn(await exported(t.url), [kept])).toEqual([
    'The kept checkpoint covers 7 facts, and 5 are left.',
  ]);
  await t.sendBatch(runs(6, 12));
  const rewritten = await exported(t.url);
  expect([await problemsIn(rewritten), await problemsIn(rewritten, [kept])]).toEqual([
    [],
    [expect.stringContaining('history was rewritten')],
  ]);
});
