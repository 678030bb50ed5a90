// A signer who wants a proof to read as clean, and who keeps its labels in step with whatever else is changed.
import { beforeAll, describe, expect, test } from '@jest/globals';
import { Derivation, possibleByAsset } from '../../../src/verifier/derive.js';
import { EnclosedFacts } from '../../../src/verifier/enclosed.js';
import { predicateTypeOf, VERSION } from '../../../src/verifier/format.js';
import { Rules } from '../../../src/verifier/rules.js';
import { Span } from '../../../src/verifier/span.js';
import { verifyProof } from '../../../src/verifier/verify.js';
import { tagsFacet } from '../../conformance/scenario.js';
import { at, withSql } from '../../support/facts.js';
import { governed } from '../../support/governance.js';
import { prove } from '../../support/proofs.js';
import { useServer } from '../../support/server.js';
import { dropLabels, failureOf, forgersKey, resigned } from './forger.js';

const server = useServer();
const proofs = {};
const set = Object.assign;

beforeAll(async () => {
  const t = governed(server.url);
  const copy = (from, to, minute = 1) => t.done(to, minute, `${from} -> ${to}`, { cols: `${to}.x <- ${from}.x` });
  const load = (minute, source) =>
    withSql(
      t.done('kept', minute, 'a -> kept', { cols: `kept.x <- a.${source}` }),
      `insert into kept (x) select ${source} from a`,
    );
  await t.send(
    t.snapshot(0, { a: 'x k', dark: 'p q' }),
    copy('a', 'b'),
    t.done('c', 1, 'b z -> c', { cols: 'c.x <- b.x z.x', facets: { z: tagsFacet(['gold', 'true', 'x']) } }),
    t.done('h', 1, 'b -> h', { cols: 'h.x <- b.x:masked' }),
    t.done('dark', 1, 'b -> dark'),
    t.done('case', 1, 'b -> case', { cols: 'case.x <- b.x:filter' }),
    copy('b', 'shut'),
    copy('b', 'opened'),
    withSql(t.done('call', 1, 'b -> call'), 'select lookup(1) as x from b'),
    load(1, 'x'),
    load(2, 'k'),
    t.done('nest', 1, 'n -> m', { cols: 'm.x <- n.s.zip', schema: { n: [{ name: 's', fields: [{ name: 'zip' }] }] } }),
    t.done('report', 1, 'feed -> report', { cols: 'report.x <- feed.x' }),
  );
  await t.parsed();
  await t.apply({
    tags: { pii: { maskedAs: 'hashed' }, sox: { flow: 'upstream' } },
    assign: [{ match: { dataset: 'a', column: 'x' }, tags: ['assigned'] }],
  });
  await t.tag('a.x', 'pii');
  await t.tag('a', 'whole');
  await t.tag('n.s', 'postal');
  await t.tag('report.x', 'sox');
  await t.block(['shut.x', 'opened.x'], 'pii');
  await t.unblock('opened.x', 'pii');
  set(proofs, {
    column: await prove(t, 'a.x'),
    period: await prove(t, 'a.x', { since: at(0) }),
    middle: await prove(t, 'b.x'),
    tag: await prove(t, { tag: 'pii' }),
    struct: await prove(t, 'm.x', { direction: 'UPSTREAM' }),
    upstream: await prove(t, 'feed.x'),
  });
});

/** Ways to change one proof. */
function toolsFor(p, { name, arrow }) {
  const asset = (wanted) => p.assets.findIndex((_, index) => name(index) === wanted);
  const dropAll = (list, isDropped) => {
    const numbers = new Map(
      [...p[list].keys()].filter((index) => !isDropped(p[list][index])).map((old, index) => [old, index]),
    );
    expect(numbers.size).toBeLessThan(p[list].length);
    p[list] = [...numbers.keys()].map((index) => p[list][index]);
    p.changes = [];
  };
  return {
    p,
    asset,
    edge: (wanted) => p.edges.find((one) => arrow(one) === wanted),
    declared: (kind, label, on) =>
      p.declarations.find((one) => one.kind === kind && one.name === label && one.asset === asset(on)),
    dropEdge: (wanted) => dropAll('edges', (one) => arrow(one) === wanted),
    dropDoubt: (kind) => dropAll('doubts', (one) => one.kind === kind),
    dropDeclared: (kind, label) => dropAll('declarations', (one) => one.kind === kind && one.name === label),
    setPossible(possible) {
      const names = possibleByAsset(possible);
      for (const [index, one] of p.assets.entries()) one.possibleTags = names.get(index);
      p.possible = possible;
    },
  };
}

const reasonFor = (which, change) =>
  failureOf(resigned(proofs[which].envelope, (p) => change(toolsFor(p, proofs[which]))));

/** After the change, the labels are made to be just those that follow. */
const reasonWithLabelsInStep = (which, change) =>
  reasonFor(which, (tools) => {
    const { p } = tools;
    change(tools);
    const span = new Span(p.question);
    const { labels, possible } = new Derivation(p, new Rules(new EnclosedFacts(p.facts), span.end, VERSION), span)
      .listed;
    set(p, { labels, changes: [] });
    tools.setPossible(possible);
  });

test('signing again, and deriving the labels again, spoil nothing by themselves', () => {
  const reasons = Object.keys(proofs).flatMap((which) => [
    reasonFor(which, () => {}),
    reasonWithLabelsInStep(which, () => {}),
  ]);
  expect(new Set(reasons)).toEqual(new Set([undefined]));
});

test('no single label or possible tag of any proof can be left out', () => {
  for (const [which, { proof }] of Object.entries(proofs)) {
    for (const index of proof.labels.keys()) {
      expect(reasonFor(which, ({ p }) => dropLabels(p, (label) => label === p.labels[index]))).toContain('leaves out');
    }
    for (const index of proof.possible.keys()) {
      expect(reasonFor(which, ({ p, setPossible }) => setPossible(p.possible.toSpliced(index, 1)))).toContain(
        'possible tag',
      );
    }
  }
});

test.each([
  ['column', 'pii', 'a.x'],
  ['column', 'hashed', 'h.x'],
  ['column', 'whole', 'a'],
  ['column', 'assigned', 'a.x'],
  ['middle', 'pii', 'a.x'],
  ['struct', 'postal', 'n.s'],
  ['upstream', 'sox', 'report.x'],
])('the %s proof fails without its %s labels', (which, tag, first) => {
  const reason = reasonFor(which, ({ p, setPossible }) => {
    dropLabels(p, ({ name }) => name === tag);
    setPossible(p.possible.filter(({ name }) => name !== tag));
  });
  expect(reason).toMatch(new RegExp(`they give ${first}\\S* the tag ${tag}`));
});

test.each([
  [
    'a tag past a block',
    ({ p, asset, edge }) => {
      const from = p.labels.findIndex((label) => label.name === 'pii' && label.asset === asset('b.x'));
      p.labels.push({
        kind: 'tag',
        name: 'pii',
        asset: asset('shut.x'),
        from,
        edge: p.edges.indexOf(edge('b.x>shut.x')),
      });
    },
    'Nothing in the proof gives shut.x the tag pii',
  ],
  [
    'a certain tag as a possible one',
    ({ p, asset, setPossible }) => {
      dropLabels(p, (label) => label.name === 'pii' && label.asset === asset('c.x'));
      setPossible([...p.possible, { ...p.possible[0], name: 'pii', asset: asset('c.x') }]);
    },
    'they give c.x the tag pii',
  ],
  [
    'a possible tag from nowhere',
    ({ p, asset, setPossible }) => setPossible([...p.possible, { ...p.possible[0], name: 'new', asset: asset('c.x') }]),
    'Nothing in the proof gives c.x the possible tag new',
  ],
  ['another path for a possible tag', ({ p }) => p.possible[0].path.pop(), 'paths and reasons'],
])('a proof cannot hold %s', (_, change, reason) => {
  expect(reasonFor('column', change)).toContain(reason);
});

describe('with its labels in step, a proof still cannot', () => {
  test.each([
    ["drop a steward's tag", 'column', (f) => f.dropDeclared('tag', 'pii'), 'states the tag pii on a.x'],
    ["drop a dataset's tag", 'column', (f) => f.dropDeclared('tag', 'whole'), 'states the tag whole on a'],
    ["drop a struct's tag", 'struct', (f) => f.dropDeclared('tag', 'postal'), 'states the tag postal on n.s'],
    ["drop a policy's tag", 'column', (f) => f.dropDeclared('tag', 'assigned'), 'states the tag assigned on a.x'],
    ["drop a facet's tag", 'column', (f) => f.dropDeclared('tag', 'gold'), 'states the tag gold on z.x'],
    ['drop a block', 'column', (f) => f.dropDeclared('block', 'pii'), 'states the block pii on shut.x'],
    ['drop a hop', 'column', (f) => f.dropEdge('b.x>c.x'), 'states an edge from b.x to c.x'],
    ["drop a hop of a tag's", 'tag', (f) => f.dropEdge('b.x>c.x'), 'states an edge from b.x to c.x'],
    ['drop the edge that brings a tag', 'middle', (f) => f.dropEdge('a.x>b.x'), 'states an edge from a.x to b.x'],
    ['drop the edge that brings an upstream tag', 'upstream', (f) => f.dropEdge('feed.x>report.x'), 'states an edge'],
    ['drop old rows', 'tag', (f) => f.dropEdge('a.x>kept.x'), 'left old rows from a.x to kept.x'],
    ['drop a blind edge', 'column', (f) => f.dropDoubt('BLIND_EDGE'), 'states a doubt from b to dark'],
    ['drop a gap in SQL', 'column', (f) => f.dropDoubt('SQL_GAP'), 'states a doubt from b to call.x'],
    [
      'drop the doubt of an indirect input',
      'tag',
      (f) => f.dropDoubt('INDIRECT_ONLY'),
      'states a doubt from b.x to case.x',
    ],
    [
      'drop a source with all that it has of it',
      'column',
      (f) => {
        f.dropEdge('z.x>c.x');
        f.dropDeclared('tag', 'gold');
        set(f.p.datasets[f.p.assets[f.asset('z.x')].dataset], { name: 'unheard of' });
      },
      /states (the tag gold on z.x|an edge from z.x)/,
    ],
    ['mask an edge', 'column', (f) => set(f.edge('b.x>c.x'), { carries: ['MASKED'] }), 'another transformation'],
    [
      'let less through a doubt',
      'column',
      (f) => set(f.p.doubts[0], { carries: ['INDIRECT'] }),
      'another transformation',
    ],
    [
      'turn an edge into a doubt',
      'column',
      (f) => {
        f.p.doubts.push({ ...f.edge('b.x>c.x'), kind: 'INDIRECT_ONLY', reason: 'Who knows' });
        f.dropEdge('b.x>c.x');
      },
      'states an edge from b.x to c.x',
    ],
    ['end an edge', 'period', (f) => set(f.edge('b.x>c.x'), { until: at(5) }), 'states an edge from b.x to c.x'],
    [
      'begin an edge later',
      'period',
      (f) => set(f.edge('b.x>c.x'), { since: at(5) }),
      'states an edge from b.x to c.x',
    ],
    [
      'end an ended edge sooner',
      'period',
      (f) => f.p.edges.forEach((edge) => edge.until && set(edge, { until: '2025-01-01T00:01:30Z' })),
      'an edge from a.x to kept.x',
    ],
    [
      'end a tag',
      'period',
      (f) => set(f.declared('tag', 'pii', 'a.x'), { until: f.p.issuedAt }),
      'states the tag pii on a.x',
    ],
    [
      'keep a lifted block',
      'period',
      (f) => set(f.declared('block', 'pii', 'opened.x'), { until: undefined }),
      'lifts the block pii on opened.x',
    ],
    [
      'invent a block',
      'column',
      (f) => f.p.declarations.push({ ...f.declared('block', 'pii', 'shut.x'), asset: f.asset('c.x') }),
      'No enclosed fact declares the block pii on c.x',
    ],
    [
      'invent a rule-out',
      'column',
      (f) => f.p.declarations.push({ ...f.declared('block', 'pii', 'shut.x'), kind: 'ruleOut' }),
      'No enclosed fact declares the ruleOut',
    ],
    [
      'stretch a block over a rename',
      'column',
      (f) => set(f.declared('block', 'pii', 'shut.x'), { covers: [{ asset: f.asset('c.x'), renamed: 1 }] }),
      'Nothing extends the block pii',
    ],
    ['list an asset twice', 'column', (f) => f.p.assets.push(f.p.assets[0]), 'lists an asset twice'],
    ['only presume old rows', 'tag', (f) => set(f.edge('a.x>kept.x'), { presumed: true }), 'left old rows'],
    ['presume an edge that holds', 'tag', (f) => set(f.edge('b.x>c.x'), { presumed: true }), 'which has not ended'],
    ['change a rule', 'column', (f) => set(f.p.rules[0], { flow: 'NONE' }), 'does not define the tag'],
    [
      'invent a rule',
      'column',
      (f) => f.p.rules.push({ ...f.p.rules[0], name: 'whole', retained: false }),
      'does not define the tag whole',
    ],
    [
      'stop short of a column',
      'column',
      (f) => set(f.p.assets[f.asset('c.x')], { depth: undefined }),
      'not go on to c.x',
    ],
  ])('%s', (_, which, change, reason) => {
    expect(reasonWithLabelsInStep(which, change)).toMatch(reason);
  });
});

describe('a proof that is passed off as one of version 1', () => {
  const asVersion1 = (change) =>
    resigned(proofs.upstream.envelope, (p, statement) => {
      statement.predicateType = predicateTypeOf(1);
      change(p);
    });
  const reduced = (p) => set(p, { doubts: undefined, possible: undefined });

  test('fails while it has what only version 2 has', () => {
    expect(failureOf(asVersion1(() => {}))).toContain('its contents are of another');
  });

  test('is never taken for a current one', () => {
    expect(verifyProof(asVersion1(reduced), [forgersKey]).version).toBe(1);
  });

  test('still cannot lack a label', () => {
    expect(failureOf(asVersion1((p) => set(reduced(p), { labels: [] })))).toContain('the tag sox');
  });
});
