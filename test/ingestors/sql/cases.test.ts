// Does a tag follow its values through ordinary SQL? Each case says whether its engine ran it, or it is model-labelled.
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { commandsFor, save } from '../../cli/harness.js';
import { apiAt } from '../../support/api.js';
import { facet } from '../../support/facts.js';
import { useServer } from '../../support/server.js';

const server = useServer();
const { run } = commandsFor(() => server.url);
const cases = JSON.parse(readFileSync(new URL('cases.json', import.meta.url), 'utf8'));

const pairs = (columns) =>
  Object.entries(columns).flatMap(([dataset, names]) => names.map((name) => ({ dataset, name })));

async function send(api, { via, sql, dialect, database, tables, reached, clean }, index) {
  if (via === 'file') {
    save(`case-${index}.sql`, sql.join('\n'));
    const options = ['--namespace', api.namespace, '--dialect', dialect, ...(database ? ['--database', database] : [])];
    const { code, stderr } = await run(['ingest', 'sql', `case-${index}.sql`, ...options]);
    if (code !== 0) throw new Error(stderr);
    return;
  }
  const outputs = Object.keys({ ...reached, ...clean });
  const event = api.done(
    'load',
    1,
    `${Object.keys(tables)
      .filter((name) => !outputs.includes(name))
      .join(' ')} -> ${outputs.join(' ')}`,
  );
  await api.sendOne({ ...event, job: { ...event.job, facets: { sql: facet({ query: sql.join('\n'), dialect }) } } });
}

test.each(cases.map((item, index) => [item.title, item, index]))('%s', async (_, item, index) => {
  const api = apiAt(server.url, `${item.dialect}://case-${index}`);
  const column = (ref) => ({ column: { namespace: api.namespace, ...ref } });
  await api.sendOne(api.snapshot(0, item.tables));
  await send(api, item, index);
  await server.parsed();
  await api.tag(pairs(item.tagged).map(column), 'pii');

  for (const ref of pairs(item.reached)) expect([ref, await api.tags(column(ref))]).toEqual([ref, ['pii']]);
  for (const ref of pairs(item.clean)) {
    expect([ref, await api.tags(column(ref)), await api.possibleTags(column(ref))]).toEqual([ref, [], []]);
  }
});
