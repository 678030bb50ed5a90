import { expect, test } from '@jest/globals';
import { apiAt } from '../../support/api.js';
import { startServer } from '../../support/server.js';

const { pino } = await importBuilt('pino');

test('a server that has warmed up has sent every statement of the first lineage query, and has changed nothing', async () => {
  const first = await startServer();
  const before = apiAt(first.url, 'warm');
  await before.send(before.done('ab', 1, 'a -> b', { cols: 'b.y <- a.x' }));
  const state = (t) => t.ask('journal { size }');
  const journal = await state(before);
  await first.stop();

  const [sent, logged] = [[], []];
  const log = pino({ level: 'warn' }, { write: (line) => logged.push(line) });
  const { url } = await startServer({ fresh: false, warmsUp: true, log, onStatement: ({ name }) => sent.push(name) });
  const warmed = new Set(sent.splice(0));
  const t = apiAt(url, 'warm');
  const { nodes } = await t.ask(`lineage(of: ${t.of('b.y')}, direction: UPSTREAM) { nodes { asset { name } } }`);
  expect(nodes).toHaveLength(2);
  expect(sent.length).toBeGreaterThan(0);
  expect(sent.filter((name) => !warmed.has(name))).toEqual([]);
  expect(await state(t)).toEqual(journal);
  expect(logged).toEqual([]);
});
