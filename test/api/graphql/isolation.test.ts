// A query sees the store as one commit left it, however the commits fall between its statements.
import { expect, test } from '@jest/globals';
import { apiAt } from '../../support/api.js';
import { useServer } from '../../support/server.js';

const { Isolation } = await importBuilt('src/store/isolation.js');

const server = useServer();
const CHAIN = Array.from({ length: 8 }, (_, index) => `t${index}`);

/** Asks again and again while `change` runs so many times. */
async function answersDuring(times, change, ask) {
  const state = { isDone: false };
  const asking = async () => {
    const answers = [];
    while (!state.isDone) answers.push(await ask());
    return answers;
  };
  const askers = [asking(), asking(), asking()];
  for (let turn = 0; turn < times; turn += 1) await change(turn);
  state.isDone = true;
  return (await Promise.all(askers)).flat();
}

test('a tag is on all of a chain or on none of it', async () => {
  const t = apiAt(server.url);
  for (const [index, to] of CHAIN.slice(1).entries()) {
    await t.send(t.done(`make_${to}`, 1, `t${index} -> ${to}`, { cols: `${to}.x <- t${index}.x` }));
  }
  // Each level takes statements of its own.
  const nested = CHAIN.slice(1).reduce((inner) => `tags { name } producers { inputs { ${inner} } }`, 'tags { name }');
  const tagCounts = ({ tags, producers: [job] = [] }) => [tags.length, ...(job?.inputs.flatMap(tagCounts) ?? [])];
  const answers = await answersDuring(
    30,
    (turn) => (turn % 2 === 0 ? t.tag('t0.x', 'pii') : t.untag('t0.x', 'pii')),
    async () => tagCounts(await t.read(CHAIN.at(-1), nested)).join(''),
  );
  expect(new Set(answers)).toEqual(new Set(['00000000', '11111111']));
});

test('a list of runs agrees with its count while events are repeated', async () => {
  const t = apiAt(server.url);
  await t.send(t.done('copy', 0, 'a -> b'));
  const answers = await answersDuring(
    60,
    (turn) => t.send(t.done('copy', turn + 1, 'a -> b')),
    () => t.ask(`runs(filter: { namespace: "${t.namespace}" }, first: 100) { totalCount nodes { id } }`),
  );
  expect(new Set(answers.map(({ totalCount }) => totalCount)).size).toBeGreaterThan(5);
  expect(answers.filter(({ totalCount, nodes }) => totalCount !== nodes.length)).toEqual([]);
});

const GRAPH = { name: 'graph', text: 'MATCH (asset:Asset) RETURN asset' };
const STORE = { run: async () => [] };

test('a slow query is overtaken, unless it is protected', async () => {
  const isolation = new Isolation();
  const [slow, guarded] = [isolation.open(false), isolation.open(true)];
  for (const view of [slow, guarded]) await view.through(STORE).run(GRAPH);
  const order = [];
  const committed = isolation.admit('anything').then((end) => order.push('commit') && end());
  await new Promise((resolve) => setTimeout(resolve, 200));
  await guarded.through(STORE).run(GRAPH);
  order.push('query');
  guarded.close();
  await committed;
  expect(order).toEqual(['query', 'commit']);
  await expect(slow.through(STORE).run(GRAPH)).rejects.toThrow('The store changed');
});

test('a repeated event neither waits for a query of the graph nor overtakes it', async () => {
  const isolation = new Isolation();
  const view = isolation.open(true);
  await view.through(STORE).run(GRAPH);
  const end = await isolation.admit(new Set(['a record']));
  expect(await view.through(STORE).run(GRAPH)).toEqual([]);
  end();
});

test('a protected query that waits for the writer lets it go on', async () => {
  const isolation = new Isolation();
  const view = isolation.open(true);
  await view.through(STORE).run(GRAPH);
  const committed = isolation.admit('anything').then((end) => end());
  await view.yielding(() => committed);
  expect(view.isOvertaken).toBe(true);
});
