import { describe, expect, test } from '@jest/globals';
import { prove } from '../../support/proofs.js';
import { useServer } from '../../support/server.js';
import { across, symlink, unique, withNames } from './support.js';

const server = useServer();

describe.each([false, true])('reversed: %s', (isReversed) => {
  function named(names, namespace = `postgres://${unique()}:5432`) {
    const t = withNames(
      server.url,
      Object.fromEntries(Object.entries(names).map(([short, name]) => [short, [namespace, name]])),
      isReversed,
    );
    const reviews = async () =>
      (
        await t.ask(
          `findings(filter: { namespace: "${namespace}", kinds: [SAME_DATASET] }) { nodes { number message } }`,
        )
      ).nodes;
    return {
      ...t,
      place: namespace,
      reviews,
      /** Certain tags, then possible ones with a question mark. */
      held: async (asset) => [...(await t.tags(asset)), ...(await t.possibleTags(asset)).map((tag) => `${tag}?`)],
      async decide(verdict, ...words) {
        const numbers = (await reviews())
          .filter(({ message }) => words.some((word) => message.includes(word)))
          .map(({ number }) => number);
        return (await t.mutate(`${verdict}(findings: [${numbers.join()}])`)).errors.map(({ message }) => message);
      },
    };
  }
  const [LONG, SHORT] = ['depot.crm.members', 'crm.members'];

  describe.each([
    [LONG, SHORT],
    [SHORT, LONG],
    ['DEPOT.CRM.MEMBERS', 'members'],
  ])('written as %s and read as %s', (written, read) => {
    async function sent() {
      const t = named({ written, read });
      await t.send(...across(t));
      await t.tag('a.x', 'pii');
      return t;
    }

    test('they stay apart, the tag is possible, and accepting the review makes it certain', async () => {
      const t = await sent();
      expect([await t.areOne('written', 'read'), await t.held('b.x')]).toEqual([false, ['pii?']]);
      await prove(t.api, 'b.x', { direction: 'UPSTREAM' });
      expect([await t.decide('findingAccept', 'may be'), await t.held('b.x'), await t.reviews()]).toEqual([
        [],
        ['pii'],
        [],
      ]);
      expect((await t.read('read', 'name')).name).toBe(written.length > read.length ? written : read);
    });

    test('rejecting the review ends the doubt for good', async () => {
      const t = await sent();
      await t.decide('findingReject', 'may be');
      await t.send(t.done('again', 5, 'read -> b', { cols: 'b.x <- read.x read.y' }));
      expect([await t.held('b.x'), await t.reviews()]).toEqual([[], []]);
    });

    test('an unlink closes the review', async () => {
      const t = await sent();
      expect([await t.unlink('written', 'read'), await t.held('b.x'), await t.reviews()]).toEqual([[], [], []]);
    });
  });

  test('the doubt keeps to the column of the same name, and follows columns that come later', async () => {
    const t = named({ long: LONG, short: SHORT });
    await t.send(
      t.datasetEvent('long', 1, { schema: { long: 'id:int email:text' } }),
      t.done('ids', 2, 'short -> b', { cols: 'b.id <- short.id' }),
    );
    await t.tag('long.email', 'pii');
    await t.send(t.done('mails', 3, 'short -> c', { cols: 'c.mail <- short.EMAIL' }));
    expect([await t.held('b.id'), await t.held('long.id'), await t.held('c.mail')]).toEqual([[], [], ['pii?']]);
  });

  test.each([
    ['no column', undefined],
    ['another column', 'c.id <- short.id'],
  ])('a job without column lineage may get any tag, where the short name has %s', async (_, cols) => {
    const t = named({ long: LONG, short: SHORT });
    await t.send(
      t.done('dump', 1, 'short -> b'),
      t.done('ids', 2, 'short -> c', { cols }),
      t.datasetEvent('long', 3, { schema: { long: 'id:int email:text' } }),
    );
    await t.tag('long.email', 'pii');
    expect([await t.held('b'), await t.held('long.id')]).toEqual([['pii?'], []]);
    await t.unlink('short', 'long');
    expect(await t.held('b')).toEqual([]);
  });

  test.each([
    ['no column', {}],
    ['another column', { short: 'id:int' }],
  ])('what holds of a whole dataset with %s may hold of each column of the other', async (_, schema) => {
    const t = named({ long: LONG, short: SHORT });
    await t.send(
      t.done('load', 1, 'a -> short', { schema }),
      t.datasetEvent('long', 2, { schema: { long: 'id:int email:text' } }),
    );
    await t.tag('a', 'pii');
    await t.tag('short', 'gdpr');
    expect(await t.held('long.email')).toEqual(['gdpr?', 'pii?']);
  });

  test('a short name has the tags of each candidate, and passes none between them', async () => {
    const t = named({ live: 'live.crm.members', training: 'training.crm.members', short: SHORT });
    await t.send(
      t.done('peek', 1, 'short -> c', { cols: 'c.x <- short.x' }),
      t.datasetEvent('training', 2, { schema: { training: 'x' } }),
    );
    await t.tag('training.x', 'fake');
    await t.tag('short.x', 'own');
    await t.send(t.datasetEvent('live', 3, { schema: { live: 'x' } }));
    await t.tag('live.x', 'pii');
    expect([await t.held('c.x'), await t.held('training.x'), await t.held('live.x')]).toEqual([
      ['own', 'fake?', 'pii?'],
      ['fake', 'own?'],
      ['pii', 'own?'],
    ]);
    expect(await t.decide('findingAccept', 'live', 'training')).toEqual([expect.stringContaining('Accept one')]);
    await t.decide('findingAccept', 'live');
    expect([await t.held('c.x'), await t.held('training.x'), await t.reviews()]).toEqual([
      ['own', 'pii'],
      ['fake'],
      [],
    ]);
  });

  test('names that one snapshot lists are not likely one', async () => {
    const t = named({ written: LONG, read: SHORT });
    await t.send(...across(t), t.snapshot(3, { [LONG]: 'x', [SHORT]: 'x' }, { namespace: t.place }));
    await t.tag('a.x', 'pii');
    expect([await t.held('b.x'), await t.reviews()]).toEqual([[], []]);
  });

  test('a wildcard may have the tags of the tables that it matches, and of the shards that a snapshot lists', async () => {
    const p = unique();
    const names = {
      all: 'visits_*',
      live: 'visits_intraday',
      first: 'visits_20260101',
      second: 'visits_20260102',
      other: 'orders',
    };
    const t = named(
      Object.fromEntries(Object.entries(names).map(([short, name]) => [short, `${p}.web.${name}`])),
      'bigquery',
    );
    const listed = Object.fromEntries(['live', 'first', 'second', 'other'].map((short) => [t.real(short).name, 'x']));
    await t.send(
      t.done('report', 1, 'all -> b', { cols: 'b.x <- all.x' }),
      t.snapshot(2, listed, { namespace: 'bigquery' }),
    );
    for (const short of ['live', 'first', 'other']) await t.tag(`${short}.x`, short);
    expect([await t.held('b.x'), await t.held('second.x'), await t.held('live.x')]).toEqual([
      ['first?', 'live?'],
      [],
      ['live'],
    ]);
  });

  test('a tag on a name that two jobs use for their own topics is possible on each', async () => {
    const t = named({ one: 'one', two: 'two', local: 'default_catalog.default_database.t' }, `kafka://${unique()}`);
    const stream = (topic) =>
      t.done(topic, 1, `${topic} ->`, {
        schema: { [topic]: 'x' },
        facets: { [topic]: symlink(t.place, t.real('local').name) },
      });
    await t.send(stream('one'));
    await t.tag('local.x', 'pii');
    await t.send(stream('two'));
    expect([await t.held('one.x'), await t.held('two.x')]).toEqual([['pii?'], ['pii?']]);
  });
});
