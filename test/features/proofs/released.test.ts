// Proofs that release 0.1 really issued are judged by its rules, under which they cannot hide a tag either.
import { createPublicKey } from 'node:crypto';
import { beforeAll, expect, test } from '@jest/globals';
import { verifyProof } from '../../../src/verifier/verify.js';
import { save, start } from '../../cli/harness.js';
import { at } from '../../support/facts.js';
import { proofFile } from '../../support/proofs.js';
import { loadReleased } from '../erasure/released.js';
import { buildEstate } from './estate.js';
import { dropLabels, failureOf, resigned } from './forger.js';

let released;

async function fill(t) {
  await buildEstate(t, t.parsed);
  const load = (minute, from) => t.done('old', minute, `${from} -> old`, { cols: `old.x <- ${from}.x` });
  await t.send(load(1, 'a'), load(2, 'z'));
  await t.define({ name: 'local', flow: 'NONE' });
  await t.apply({ tags: { pii: { maskedAs: 'hashed' }, kept: { retained: true }, sox: { flow: 'upstream' } } });
  for (const tag of ['local', 'kept']) await t.tag('a.x', tag);
  await t.tag('c.x', 'sox');
  const run = (await t.job('bc', 'runs { nodes { id } }')).runs.nodes[0].id;
  const asked = {
    column: ['a.x'],
    middle: ['c.x'],
    upstream: ['i.x', { direction: 'UPSTREAM' }],
    dataset: ['b', { since: at(0) }],
    tag: [{ tag: 'pii' }],
    retained: [{ tag: 'kept' }],
    run: [{ run }],
  };
  const proofs = {};
  for (const [name, question] of Object.entries(asked)) proofs[name] = JSON.parse(await proofFile(t, ...question));
  return { proofs, key: (await t.ask('journal { key { pem } }')).key.pem };
}

beforeAll(async () => {
  released = await loadReleased('proofs', fill);
});

test('they verify, by the rules of version 1', () => {
  const versions = Object.values(released.proofs).map(
    (one) => verifyProof(one, [createPublicKey(released.key)]).version,
  );
  expect(versions).toEqual(Array(7).fill(1));
});

test.each([
  ['column', 'pii'],
  ['column', 'hashed'],
  ['column', 'team:red'],
  ['middle', 'pii'],
  ['upstream', 'pii'],
  ['upstream', 'sox'],
  ['dataset', 'pii'],
  ['tag', 'pii'],
  ['retained', 'kept'],
  ['run', 'tier:gold'],
])('the %s proof fails without its %s labels', (which, label) => {
  const stripped = resigned(released.proofs[which], (p) => dropLabels(p, ({ name }) => name === label));
  expect(failureOf(stripped)).toMatch(/leaves out|lacks that label/);
});

test('one fails without the possible tags past its blind edge', () => {
  const stripped = resigned(released.proofs.column, (p) => p.assets.forEach((asset) => delete asset.possibleTags));
  expect(failureOf(stripped)).toContain('they give r the possible tag');
});

test('the command says that the rules are outdated', async () => {
  save('released.json', JSON.stringify(released.proofs.column));
  save('released.pem', released.key);
  const verify = (...flags) =>
    start(['proof', 'verify', 'released.json', '--key', 'released.pem', ...flags]).finished();
  expect(await verify()).toMatchObject({ code: 0, stdout: expect.stringMatching(/by outdated rules.*Version 1/s) });
  expect(JSON.parse((await verify('--json')).stdout)).toMatchObject({ verified: true, version: 1, current: false });
});
