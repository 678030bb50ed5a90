import { describe, expect, test } from '@jest/globals';
import { readEvent } from '../../../ingestors/formats/openlineage/index.js';
import { builders, facet } from '../../support/facts.js';
import { prove } from '../../support/proofs.js';
import { useServer } from '../../support/server.js';
import { from, symlink, unique, withNames } from './support.js';

const server = useServer();
const TABLE = 'default_catalog.default_database.source_table';

describe.each([false, true])('reversed: %s', (isReversed) => {
  function topics(table) {
    const broker = `kafka://${unique()}:9092`;
    const t = withNames(
      server.url,
      { signups: [broker, 'signups'], weather: [broker, 'weather'], local: [broker, table] },
      isReversed,
    );
    const stream = (topic, sink) =>
      t.event('RUNNING', `${topic}_job`, 1, `${topic} -> ${sink}`, {
        cols: `${sink}.x <- ${topic}.x`,
        facets: { [topic]: symlink(broker, table) },
      });
    return { t, broker, streams: [stream('signups', 'members'), stream('weather', 'forecasts')] };
  }

  test.each([TABLE, '`default_catalog`.`mine`.`t`', 'memory.default_database.t', 'global_temp.t'])(
    'topics that two jobs both call %s stay apart',
    async (table) => {
      const { t, broker, streams } = topics(table);
      await t.send(...streams);
      await t.tag('signups', 'pii');
      expect([await t.tags('members'), await t.tags('forecasts'), await t.possibleTags('forecasts')]).toEqual([
        ['pii'],
        [],
        [],
      ]);
      expect(await t.list('datasets', { namespace: broker })).toEqual(['signups', 'weather']);
    },
  );

  test('a local name finds the one topic that has it', async () => {
    const { t, streams } = topics(TABLE);
    await t.send(streams[0]);
    expect(await t.read('local', 'name')).toEqual({ name: 'signups' });
  });

  test('a table that moved keeps both its paths under its metastore name', async () => {
    const host = unique();
    const t = withNames(server.url, { old: [`s3://${host}`, 'v1/m'], moved: [`s3://${host}`, 'v2/m'] }, isReversed);
    const table = symlink(`hive://${host}`, 'default.members');
    await t.send(
      t.done('load', 1, 'a -> old', { facets: { old: table } }),
      t.done('report', 2, 'moved -> b', { facets: { moved: table } }),
    );
    expect(await t.areOne('old', 'moved')).toBe(true);
  });

  test('a table that has only a local name carries no tag from one job to another', async () => {
    const t = withNames(server.url, { local: [unique(), TABLE] }, isReversed);
    const [fill, copy] = [
      (job) => t.done(job, 1, 'a -> local', { cols: 'local.x <- a.x' }),
      (job, to) => t.done(job, 2, `local -> ${to}`, { cols: `${to}.x <- local.x` }),
    ];
    await t.send(fill('one'), { ...copy('one', 'b'), run: fill('one').run });
    await t.tag('a.x', 'pii');
    expect([await t.tags('local.x'), (await prove(t.api, 'b.x')).labels]).toEqual([
      ['pii'],
      expect.arrayContaining(['b.x pii']),
    ]);
    await t.send(copy('other', 'c'));
    expect([await t.tags('b.x'), await t.tags('c.x'), await t.possibleTags('c')]).toEqual([['pii'], [], []]);
    expect((await prove(t.api, 'b.x')).labels).toContain('b.x pii');
  });

  /** One run of a Spark application, which copies a column into `contacts`. */
  function application(t, name, minute, source, { notebook, on = 'write', key = 'environment-properties' }: any = {}) {
    const run = `${name}@${minute}`;
    const runFacets = notebook && {
      [key]: facet({
        [key === 'spark_properties' ? 'properties' : key]: { 'spark.databricks.notebook.path': notebook, user: 'ann' },
      }),
    };
    const flow = `${source.split('.')[0]} -> contacts`;
    return [
      t.event('START', name, minute, '', { run, runFacets: on === 'start' ? runFacets : undefined }),
      t.done(`${name}.append`, minute + 1, flow, {
        cols: `contacts.x <- ${source}`,
        parent: [name, run],
        runFacets: on === 'write' ? runFacets : undefined,
      }),
      t.done(name, minute + 2, '', { run }),
    ].map((event) => from('SPARK', event));
  }

  test.each([
    ['write', 'environment-properties'],
    ['start', 'environment-properties'],
    ['write', 'spark_properties'],
  ])("a notebook's rerun ends its own lineage and no other's, by the path in its %s event's %s", async (on, key) => {
    const t = withNames(server.url, {}, isReversed);
    const notebook = (path, minute, source) =>
      application(t, 'databricks_shell', minute, source, { notebook: path, on, key });
    await t.send(
      ...notebook('/members', 10, 'members.x'),
      ...notebook('/vendors', 20, 'vendors.x'),
      ...notebook('/members', 30, 'people.x'),
    );
    expect(await t.up('contacts.x')).toEqual(['people.x', 'vendors.x']);
  });

  test.each(['spark_shell', 'py_spark_shell', 'pyspark-shell', 'livy_session_7', 'Databricks Shell'])(
    'programs called %s end no lineage until they are retired',
    async (name) => {
      const t = withNames(server.url, {}, isReversed);
      await t.send(
        ...['a.x', 'a.y', 'c.x', 'a.x'].flatMap((source, night) => application(t, name, night * 10, source)),
      );
      expect(await t.up('contacts.x')).toEqual(['a.x', 'a.y', 'c.x']);
      expect((await prove(t.api, 'contacts.x', { direction: 'UPSTREAM' })).edges).toHaveLength(3);
      await t.retire(name);
      expect(await t.up('contacts.x')).toEqual([]);
    },
  );

  test('an application with a name of its own ends its lineage', async () => {
    const t = withNames(server.url, {}, isReversed);
    await t.send(...application(t, 'shell_company', 10, 'a.x'), ...application(t, 'shell_company', 20, 'c.x'));
    expect(await t.up('contacts.x')).toEqual(['c.x']);
  });
});

test("a notebook's path is journalled alone among its settings, and the event is still known by the digest it had without", () => {
  const event = (path, user) => {
    const settings = { 'spark.databricks.notebook.path': path, user };
    const runFacets = { 'environment-properties': facet({ 'environment-properties': settings }) };
    return readEvent(builders('db').done('databricks_shell', 1, '', { runFacets }));
  };
  expect(event('/a', 'ann').payload.digest).toBe(event('/a', 'bob').payload.digest);
  expect(event('/a', 'ann').payload.digest).not.toBe(event('/b', 'ann').payload.digest);
  expect(event('/a', 'ann').former.payload.digest).toBe(event('/b', 'ann').former.payload.digest);
});
