import { describe, expect, test } from '@jest/globals';
import { useScenario } from '../conformance/scenario.js';
import { at, withSql } from '../support/facts.js';
import { useServer } from '../support/server.js';

const server = useServer();
const t = useScenario(server, 'in order');

const NAME = '{ name ... on Column { dataset { name } } }';
const label = (asset) => (asset.dataset ? `${asset.dataset.name}.${asset.name}` : asset.name);

/** Such as { kind: 'BLIND_EDGE', at: 'b', path: ['a>b'] }. */
async function why(asset, minute?) {
  const selection = `possibleTags { reason origins { nodes ${NAME} } doubt { kind asset ${NAME} } path { from ${NAME} to ${NAME} } }`;
  const [{ reason, doubt, path, origins }] = (await t.read(asset, selection, minute)).possibleTags;
  const steps = path.map(({ from, to }) => `${label(from)}>${label(to)}`);
  return { kind: doubt.kind, at: label(doubt.asset), path: steps, reason, origins: origins.nodes.map(label) };
}

const mutate = async (name, asset, tag = 'pii') => {
  const query = `mutation($assets: [AssetRef!]!, $tags: [String!]!) {
    result: ${name}(assets: $assets, tags: $tags, reason: "looked") { errors { code message } } }`;
  return (await t.gql(query, { assets: [t.ref(asset)], tags: [tag] })).result.errors;
};
const possible = (tag = 'pii') => t.list('columns', { possibleTag: tag });
const declaring = (dataset, field, key = 'pii') => ({ [dataset]: { tags: { tags: [{ key, value: 'true', field }] } } });
const blind = () => [
  t.done('load', 1, 'a -> b', { schema: { a: 'id email', b: 'id contact' } }),
  t.done('copy', 1, 'b -> c', { cols: 'c.to <- b.contact; c.hash <- b.contact:masked; c.own <- d.x' }),
];

describe('where a doubt begins', () => {
  test('past a blind edge every column may have the tag, and it travels on by columns', async () => {
    await t.send(...blind(), t.done('other', 1, 'c -> e', { cols: 'e.x <- c.own c.hash' }));
    await t.tag('a.email', 'pii');
    expect(await possible()).toEqual(['b.contact', 'b.id', 'c.to']);
    expect(await t.list('datasets', { possibleTag: 'pii' })).toEqual(['b', 'c']);
    expect(await why('c.to')).toEqual({
      kind: 'BLIND_EDGE',
      at: 'b',
      path: ['a>b', 'b.contact>c.to'],
      origins: ['a.email'],
      reason: 'The job load sent no column lineage from a to b.',
    });
    await t.send(t.snapshot(2, { b: 'id contact later' }));
    expect(await t.possibleTags('b.later')).toEqual(['pii']);
    await t.untag('a.email', 'pii');
    expect(await t.list('datasets', { possibleTag: 'pii' })).toEqual([]);
  });

  test('a column that the lineage leaves out may come from any input', async () => {
    await t.send(t.done('merge', 1, 'a -> b', { cols: 'b.id <- a.id', schema: { a: 'id email', b: 'id contact' } }));
    await t.tag('a.email', 'pii');
    expect(await possible()).toEqual(['b.contact']);
    expect(await why('b')).toMatchObject({ kind: 'NO_LINEAGE', at: 'b.contact', path: ['a>b.contact'] });
  });

  test('an empty list of inputs is unknown, unless the lineage facet states it', async () => {
    const schema = { a: 'id email', b: 'id flag', c: 'id flag' };
    const inputs = [{ namespace: t.namespace, name: 'a', field: 'id' }];
    const lineage = { fields: { id: { inputs }, flag: { inputs: [] } } };
    await t.send(
      t.done('guess', 1, 'a -> b', { cols: 'b.id <- a.id; b.flag <-', schema }),
      t.done('state', 1, 'a -> c', { schema, facets: { c: { lineage } } }),
    );
    await t.tag('a.email', 'pii');
    expect(await possible()).toEqual(['b.flag']);
  });

  test('a column with only indirect inputs may be one of them', async () => {
    const cols = 'b.email <- a.email:filter; b.total <- a.total a.email:filter; b.key <- a.id:filter';
    await t.send(t.done('join', 1, 'a -> b', { cols, schema: { b: 'email total key' } }));
    await t.tag('a.email', 'pii');
    expect(await possible()).toEqual(['b.email']);
    expect(await why('b.email')).toMatchObject({ kind: 'INDIRECT_ONLY', path: ['a.email>b.email'] });
  });

  test('lineage of the whole output alone accounts for no column', async () => {
    await t.send(t.done('filter', 1, 'a -> b', { cols: 'b.* <- a.k:filter', schema: { a: 'k email' } }));
    await t.tag('a.email', 'pii');
    expect(await t.possibleTags('b')).toEqual(['pii']);
  });

  test('of a struct, only the fields that are left out are in doubt', async () => {
    const schema = { b: [{ name: 'home', fields: [{ name: 'city' }, { name: 'street' }] }] };
    await t.send(t.done('load', 1, 'a -> b', { cols: 'b.home.city <- a.city', schema }));
    await t.tag('a', 'pii');
    expect(await possible()).toEqual(['b.home.street']);
  });

  test('SQL that was followed in full settles constants, counts and conditions', async () => {
    const schema = { a: 'id email', b: 'id one known', c: 'total' };
    await t.send(
      withSql(
        t.done('b', 1, 'a -> b', { schema }),
        'insert into b (id, one) select id, 1 from a where email is not null',
      ),
      withSql(t.done('c', 1, 'a -> c', { schema }), 'create table c as select count(*) as total from a'),
      withSql(t.done('d', 1, 'a -> d', { schema }), 'call fill_d()'),
    );
    await server.parsed();
    await t.tag('a.email', 'pii');
    expect(await t.list('datasets', { possibleTag: 'pii' })).toEqual(['d']);
  });
});

describe('how a possible tag travels', () => {
  test('a cycle of blind edges does not keep it alive', async () => {
    const schema = { a: 'x', b: 'x', c: 'x' };
    await t.send(...['a -> b', 'b -> c', 'c -> b'].map((flow) => t.done(flow, 1, flow, { schema })));
    await t.tag('a.x', 'pii');
    expect(await possible()).toEqual(['b.x', 'c.x']);
    await t.untag('a.x', 'pii');
    expect(await possible()).toEqual([]);
  });

  test('a block stops it, and an upstream tag goes the other way', async () => {
    await t.send(...blind());
    await t.tag('a.email', 'pii');
    await t.block('b.contact', 'pii');
    expect(await possible()).toEqual(['b.id']);
    await t.define({ name: 'sox', flow: 'UPSTREAM' });
    await t.tag('c.to', 'sox');
    expect(await possible('sox')).toEqual(['a.email', 'a.id']);
    expect(await why('a.id')).toMatchObject({ kind: 'BLIND_EDGE', at: 'a', path: ['b.contact>c.to', 'a>b'] });
  });

  test('the past has its own, with their paths', async () => {
    const options = { schema: { b: 'id contact' }, facets: declaring('a', 'email') };
    const replaced = { ...options.facets, b: { lifecycleStateChange: { lifecycleStateChange: 'OVERWRITE' } } };
    await t.send(
      t.done('load', 10, 'a -> b', { ...options, cols: 'b.id <- a.id' }),
      t.done('load', 20, 'a -> b', { ...options, cols: 'b.id <- a.id; b.contact <- a.nick', facets: replaced }),
    );
    expect([await t.possibleTags('b.contact', 15), await t.possibleTags('b', 15)]).toEqual([['pii'], ['pii']]);
    expect([await t.possibleTags('b.id', 15), await t.possibleTags('b.contact')]).toEqual([[], []]);
    expect(await why('b.contact', 15)).toMatchObject({ kind: 'NO_LINEAGE', origins: ['a.email'] });
    const query = `query($of: AssetRef!, $from: DateTime!) { lineageDiff(of: $of, from: $from) { possibleTagsLost { name } } }`;
    const { lineageDiff } = await t.gql(query, { of: t.ref('b.contact'), from: at(15) });
    expect(lineageDiff.possibleTagsLost).toEqual([{ name: 'pii' }]);
  });

  test('the feed has it come, give way to the certain tag, and come back', async () => {
    const kinds = ['TAG_ADDED', 'TAG_REMOVED', 'POSSIBLE_TAG_ADDED', 'POSSIBLE_TAG_REMOVED'];
    await t.send(t.done('merge', 1, 'a -> b', { cols: 'b.id <- a.id', schema: { a: 'id email', b: 'id contact' } }));
    await t.tag('a.email', 'pii');
    const first = await t.changes(undefined, kinds);
    expect(first.entries).toContain('POSSIBLE_TAG_ADDED b.contact pii');
    await t.tag('b.contact', 'pii');
    const second = await t.changes(first.cursor, kinds);
    const both = (kind) => [`${kind} b pii`, `${kind} b.contact pii`];
    expect(second.entries).toEqual([...both('POSSIBLE_TAG_REMOVED'), ...both('TAG_ADDED')]);
    await t.untag('b.contact', 'pii');
    expect((await t.changes(second.cursor, kinds)).entries).toEqual([
      ...both('POSSIBLE_TAG_ADDED'),
      ...both('TAG_REMOVED'),
    ]);
  });

  test('the exposure report lists the columns that may have it', async () => {
    const tag = `exposed-${t.namespace}`;
    await t.send(...blind());
    await t.tag('a.email', tag);
    const { exposure } = await t.gql(
      `query($tag: String!) { exposure(tag: $tag) { nodes { status asset ${NAME} } } }`,
      { tag },
    );
    const doubted = exposure.nodes.filter(({ status }) => status === 'POSSIBLE').map(({ asset }) => label(asset));
    expect(doubted.sort()).toEqual(['b', 'b.contact', 'b.id', 'c', 'c.to']);
  });
});

describe('settling a doubt', () => {
  test('doubts are ranked by their reach, and go once they are settled either way', async () => {
    const tag = `ranked-${t.namespace}`;
    await t.send(...blind(), t.done('merge', 1, 'a -> f', { cols: 'f.id <- a.id', schema: { f: 'id note' } }));
    await t.tag('a.email', tag);
    const ranked = async () => {
      const query = `query($tag: String) { diagnosis { doubts(tag: $tag) { nodes { asset ${NAME} reach { columns datasets } } } } }`;
      const { nodes } = (await t.gql(query, { tag })).diagnosis.doubts;
      return nodes.map(({ asset, reach }) => [label(asset), reach.columns, reach.datasets]);
    };
    expect(await ranked()).toEqual([
      ['b', 3, 2],
      ['f.note', 1, 1],
    ]);
    expect(await mutate('tagsRuleOut', 'b', tag)).toEqual([]);
    await t.tag('f.note', tag);
    expect([await ranked(), await possible(tag)]).toEqual([[], []]);
    await t.unblock('b', tag);
    expect(await ranked()).toEqual([['b', 3, 2]]);
  });

  test('a tag that was ruled out still arrives for certain, and then cannot be ruled out', async () => {
    await t.send(...blind());
    await t.tag('a.email', 'pii');
    await mutate('tagsRuleOut', 'b.contact');
    expect(await possible()).toEqual(['b.id']);
    expect(await t.read('b.contact', 'ruledOut { tag declaration { reason } }')).toEqual({
      ruledOut: [{ tag: 'pii', declaration: { reason: 'looked' } }],
    });
    await t.send(t.done('load', 2, 'a -> b', { cols: 'b.contact <- a.email; b.id <- a.id' }));
    expect(await t.tags('c.to')).toEqual(['pii']);
    expect(await mutate('tagsRuleOut', 'b.contact')).toMatchObject([{ code: 'DECLARED_ELSEWHERE' }]);
  });

  test('ruling out outlasts repeated runs, and lapses with a new input', async () => {
    const soon = (minutes) => (Date.now() - Date.parse(at(0))) / 60_000 + minutes;
    await t.send(...blind());
    await t.tag('a.email', 'pii');
    await mutate('tagsRuleOut', 'b');
    await t.send(t.done('load', soon(1), 'a -> b'));
    expect(await possible()).toEqual([]);
    await t.send(t.done('load', soon(2), 'a extra -> b'));
    expect(await possible()).toEqual(['b.contact', 'b.id', 'c.to']);
  });
});
