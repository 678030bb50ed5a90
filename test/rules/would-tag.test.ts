import { expect, test } from '@jest/globals';
import { commandsFor } from '../cli/harness.js';
import { governed } from '../support/governance.js';
import { useServer } from '../support/server.js';

const server = useServer();

test('one review opens where the values begin, and names just what accepting it tags', async () => {
  const t = governed(server.url);
  await t.send(
    t.snapshot(1, { a: 'email:text' }),
    t.done('ab', 2, 'a -> b', { cols: 'b.email <- a.email; b.digest <- a.email:masked; b.stopped <- a.email' }),
    t.done('bc', 2, 'b -> c', { cols: 'c.line <- b.email; c.other <- b.stopped' }),
  );
  await t.mutate(`tagsBlock(assets: [${t.of('b.stopped')}], tags: ["pii"], reason: "Only the domain.")`);
  const columns = '{ nodes { name dataset { name } } }';
  const namesOf = ({ nodes }) => nodes.map(({ name, dataset }) => `${dataset.name}.${name}`);
  const [review, ...others] = await t.findings(`number wouldTag ${columns}`);
  expect([namesOf(review.wouldTag), others]).toEqual([['a.email', 'b.email', 'c.line'], []]);
  expect(await commandsFor(() => server.url).output(`finding show ${review.number}`)).toMatch(
    /would tag +a\.email\s+b\.email/,
  );
  await t.mutate(`findingAccept(findings: [${review.number}])`);
  expect(namesOf(await t.ask(`columns(filter: { tag: "pii" }) ${columns}`))).toEqual(namesOf(review.wouldTag));
});
