import { expect, test } from '@jest/globals';
import { backupLines, heldBack } from '../../../src/features/backup/export.js';
import { Eraser } from '../../../src/features/erasure/eraser.js';
import { apiAt } from '../../support/api.js';
import { facet } from '../../support/facts.js';
import { cypher, startServer } from '../../support/server.js';
import { exported, problemsIn } from '../backup/exports.js';

const NAME = 'Zoë "Z" Quux@home/😀';
const percent = (text) => Buffer.from(text).toString('hex').replace(/../g, '%$&');
const escaped = (text) => text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
const inJson = (text) => JSON.stringify(text).slice(1, -1);
const COPIES = [
  encodeURIComponent(NAME),
  encodeURIComponent(NAME).toLowerCase(),
  encodeURIComponent(NAME.toUpperCase()),
  encodeURIComponent(encodeURIComponent(NAME)),
  String(new URLSearchParams({ '': NAME })).slice(1),
  encodeURIComponent(NAME.replaceAll(' ', '+')),
  NAME.replaceAll(' ', '+'),
  NAME.replace('ë', '%EB'),
  NAME.replace('ë', '\\xeb').replace('😀', '\\U0001f600'),
  NAME.replace('😀', '\\u{1F600}'),
  percent(NAME),
  escaped(NAME),
  escaped(NAME).replace(/[a-f]/g, (digit) => digit.toUpperCase()),
  inJson(NAME),
  inJson(NAME).replace('/', '\\/'),
  inJson(inJson(escaped(NAME))),
  percent(escaped(NAME)),
  escaped(percent(NAME)),
  NAME.replace('ë', '\\u00EB').replace('@', '%40'),
];

test.each(COPIES)('%s is erased, and what is around it keeps its spelling', (copy) => {
  expect(new Eraser([NAME], 9).erase(`100% a%20b\\n${copy}%2F\\u00e9 ${copy}`)).toBe(
    '100% a%20b\\n[erased 9]%2F\\u00e9 [erased 9]',
  );
});

test('a text that itself looks encoded is found, and another text is not', () => {
  const eraser = new Eraser(['50%ab "x"'], 9);
  expect(['50%ab \\"x\\"', '50%25ab%20%22x%22', '50%ac "x"'].map((text) => eraser.erase(text))).toEqual([
    '[erased 9]',
    '[erased 9]',
    '50%ac "x"',
  ]);
});

test('encoded copies go from facets, names, commands, the feed, warnings and set-aside messages', async () => {
  const t = apiAt((await startServer()).url, 'db');
  for (const [index, copy] of COPIES.entries()) {
    const text = `<${copy}>`;
    await t.send(t.done('kept', index, 'a -> b', { runFacets: { link: facet({ text }) } }));
    await t.send(t.done(`${index} ${text}`, index, 'a -> b', { runFacets: { odd: 1 } }));
    await t.mutate(`tagsAdd(assets: [${t.of('a')}], tags: ["t${index}"], reason: ${JSON.stringify(text)})`);
    await cypher('CREATE (:SetAside {key: $key, order: $key, reason: $text, text: $text})', { key: `${index}`, text });
  }
  // More than a page of contents that only look encoded.
  await t.sendBatch(Array.from({ length: 450 }, (_, i) => t.done('x', i, '', { runFacets: { f: { u: `%20${i}` } } })));
  const erase = (reason) =>
    t.mutate(`textErase(texts: [${JSON.stringify(NAME)}], reason: "${reason}")`, 'facts setAsideMessages');
  expect((await erase(`For ${percent(NAME)}`)).errors[0].message).toContain('The reason holds the text');
  expect(await erase('asked')).toEqual({ errors: [], facts: 3 * COPIES.length, setAsideMessages: COPIES.length });
  const stored = JSON.stringify(await cypher('MATCH (node) RETURN properties(node) AS own'));
  expect(stored.match(/<(?:zo|%5|\\+u00)[^>]*>/gi)).toBeNull();
  expect(await problemsIn(await exported(t.url))).toEqual([]);
});

test('an export that is found wanting after it has begun breaks off before its end', async () => {
  const t = apiAt((await startServer()).url, 'db');
  await t.send(t.done('ab', 1, 'a -> b'), t.done('ab', 2, 'a -> b'));
  // The first fact is more than is held back.
  const lines = (await exported(t.url)).replace('COMPLETE', 'x'.repeat(33_000_000)).trimEnd().split('\n');
  const [begun, sent] = [await heldBack(backupLines(lines)), []];
  await expect(async () => {
    for await (const line of begun) sent.push(line);
  }).rejects.toThrow('Fact 1 was edited');
  expect(sent).toHaveLength(lines.length - 1);
});
