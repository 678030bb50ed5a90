import { expect, test } from '@jest/globals';
import { eventually, subscribe } from '../support/api.js';
import { at, replacing } from '../support/facts.js';
import { counted, hoursAgo, STEPS, stepsOf, tested, unique, useGoverned } from '../support/governance.js';

const t = useGoverned({ clockSeconds: 0.05 });
const rule = (name, dataset, requirements) => ({ name, match: { dataset }, ...requirements });
const NO_LEAKS = rule('no-leaks', 'export*', { forbidTags: 'pii', runbook: 'https://example.com/leaks' });
const steps = async (number) => (await t.finding(number, 'history { step }')).history.map(({ step }) => step);
const decide = async (call) => (await t.mutate(call)).errors.map(({ message }) => message);

test('a leak opens in the commit that causes it, with its path and owners, and closes with its cause', async () => {
  await t.apply({ rules: [NO_LEAKS] });
  await t.send(t.done('ab', 1, 'a -> b', { cols: 'b.y <- a.x' }));
  await t.tag('a.x', 'pii');
  await t.own('a', 'red');
  const cursor = await t.ask('latestCursor');
  const heard = subscribe(
    t.url,
    `subscription { changes(after: "${cursor}", filter: { kinds: [FINDING_OPENED, FINDING_CHANGED, FINDING_CLOSED] }) { kind finding { number } } }`,
  );
  const leak = (minute, kind) =>
    t.done('out', minute, 'b -> export', { cols: `export.z <- b.y:${kind}`, ...replacing('export') });

  await t.send(leak(2, 'copy'), leak(3, 'copy'));
  const [finding, ...others] = await t.findings(
    `number kind severity runbook status certain message owners { name } path ${STEPS}`,
  );
  expect([{ ...finding, path: stepsOf(finding.path) }, ...others]).toEqual([
    {
      number: 1,
      kind: 'FORBIDDEN_TAG',
      severity: 'ERROR',
      runbook: 'https://example.com/leaks',
      status: 'OPEN',
      certain: true,
      message: 'pii reaches export.z.',
      owners: [{ name: 'red' }],
      path: 'a.x > b.y > export.z',
    },
  ]);
  expect(await decide('findingAcknowledge(findings: [1], reason: "on it")')).toEqual([]);
  await t.send(leak(4, 'masked'));
  expect([await t.open(), await steps(1)]).toEqual([[], ['OPENED', 'ACKNOWLEDGED', 'RESOLVED']]);
  await t.send(leak(5, 'copy'));
  expect((await heard.take(4)).map(({ kind, finding: { number } }) => `${kind} ${number}`)).toEqual([
    'FINDING_OPENED 1',
    'FINDING_CHANGED 1',
    'FINDING_CLOSED 1',
    'FINDING_OPENED 2',
  ]);
  await heard.close();

  const all = () =>
    t.findings(
      'number status openedAt closedAt history { step actor reason fact { position } }',
      '{ statuses: [OPEN, RESOLVED] }',
    );
  const before = await all();
  await t.mutate('graphRebuild');
  expect(await all()).toEqual(before);
});

test('a tag that may leak past a blind edge is an uncertain finding, and a tier forbids the higher ones', async () => {
  await t.apply({
    tiers: ['open', 'closed', 'sealed'],
    tags: { key: { tier: 'sealed' } },
    rules: [NO_LEAKS, rule('tiers', 'board', { forbidTags: 'tier:closed' })],
  });
  await t.sendBatch([
    t.done('out', 1, 'a -> export', { schema: { a: 'x k o' } }),
    t.done('show', 1, 'a -> board', { cols: 'board.k <- a.k; board.o <- a.o' }),
  ]);
  await t.tag('a.x', 'pii');
  await t.tag('a.k', 'key');
  await t.tag('a.o', 'tier:open');
  expect(await t.findings('message certain')).toEqual([
    { message: 'pii may reach export.', certain: false },
    { message: 'key reaches board.k.', certain: true },
  ]);
});

test('an asset needs an owner, a tier and columns, and a tag allows only its purposes', async () => {
  await t.send(
    t.snapshot(1, { m_orders: 'id:int', m_people: 'id:int updated_at:date', other: 'id:int' }),
    t.done('load', 1, 'other -> m_orders'),
  );
  await t.own('m_people', 'red');
  await t.own({ job: { namespace: t.namespace, name: 'load' } }, 'blue');
  await t.apply({
    tiers: ['low'],
    purposes: { ads: {}, billing: {} },
    tags: { card: { purposes: 'billing' } },
    assign: [{ match: { dataset: 'm_people' }, tier: 'low', purposes: 'ads' }],
    rules: [
      rule('basics', 'm_*', {
        requireOwner: true,
        requireTier: true,
        requireColumns: '*_at',
        limitPurposes: true,
        severity: 'warning',
      }),
    ],
  });
  await t.tag('m_people.id', 'card');
  expect(await t.open()).toEqual([
    'm_orders has no column *_at.',
    'm_orders has no owner.',
    'm_orders has no tier.',
    'card reaches m_people.id, and may not be used for ads.',
  ]);
  expect(await t.finding(2, 'suggestedOwner { name reason }')).toEqual({
    suggestedOwner: { name: 'blue', reason: 'owns the job that writes it' },
  });
  expect(
    [
      await t.open('{ owner: "red" }'),
      await t.open('{ kinds: [NO_TIER] }'),
      await t.open('{ severities: [ERROR] }'),
    ].map(({ length }) => length),
  ).toEqual([1, 1, 0]);
  expect(await t.pages((page, rest) => `findings(${page}) ${rest}`, '{ number }', 3)).toEqual(
    [4, 3, 2, 1].map((number) => ({ number })),
  );

  await t.own('m_orders', 'blue');
  await t.tag('m_orders', 'tier:low');
  await t.send(t.snapshot(2, { m_orders: 'id:int made_at:date' }));
  await t.untag('m_people.id', 'card');
  expect(await t.open()).toEqual([]);
});

test('a breaking change to a protected dataset or above it stands until it is undone or its reader adapts', async () => {
  await t.apply({ rules: [rule('stable', 'c', { protect: true })] });
  const load = (minute, cols) => t.done('ac', minute, 'a -> c', { cols });
  await t.send(t.snapshot(1, { a: 'x:int y:int unread:int', c: 'x:int y:int' }), load(1, 'c.x <- a.x; c.y <- a.y'));
  await t.send(t.snapshot(2, { a: 'x:int y:int' }));
  expect(await t.open()).toEqual([]);
  await t.send(t.snapshot(3, { a: 'y:text' }));
  expect(await t.open()).toEqual([
    expect.stringMatching(/^c depends on a: .*\b[xy]\b/),
    expect.stringMatching(/^c depends on a: .*\b[xy]\b/),
  ]);
  await t.send(t.snapshot(4, { a: 'y:int' }));
  expect(await t.open()).toEqual([expect.stringMatching(/\bx\b.*removed|removed.*\bx\b/)]);
  await t.send(load(5, 'c.y <- a.y'));
  expect(await t.open()).toEqual([]);
  await t.send(t.snapshot(6, { c: 'y:int' }));
  expect(await t.open()).toEqual([expect.stringMatching(/^c is protected/)]);
});

test('row counts and tests are held to the rules of a tier', async () => {
  await t.apply({
    tiers: ['gold'],
    assign: [{ match: { dataset: 'b' }, tier: 'gold' }],
    rules: [{ name: 'gold', match: { tier: 'gold' }, rowCount: { min: 10, max: 100 }, requireTests: 'unique' }],
  });
  const write = (minute, rows) => t.done('ab', minute, 'a -> b', { facets: { b: counted(rows) } });
  const check = (minute, passed) => t.done('test', minute, 'b', { facets: { b: tested(unique(passed)) } });
  await t.send(write(1, 50));
  expect(await t.open()).toEqual(['b has no test results.']);
  await t.send(check(2, true));
  expect(await t.open()).toEqual([]);
  await t.send(write(3, 0), check(4, false));
  expect(await t.open()).toEqual(['b got 0 rows, and needs at least 10.', 'b fails unique(x).']);
  // Late news of a good night mends nothing.
  await t.send(write(2.5, 50), check(2.5, true));
  expect(await t.open()).toHaveLength(2);
  await t.send(write(5, 50), check(6, true));
  expect(await t.open()).toEqual([]);
});

test('the clock finds what has gone stale, and opens a finding whose waiver has run out', async () => {
  await t.apply({ rules: [rule('fresh', '*', { freshness: '1m' })] });
  const soon = (seconds) => (Date.now() + seconds * 1000 - Date.parse(at(0))) / 60_000;
  await t.send(t.done('ab', soon(-58), 'a -> b'));
  await eventually(async () => (await t.open()).length > 0);
  expect(await t.open()).toEqual([expect.stringMatching(/^b was last written at .*, and must be every 1m\.$/)]);

  expect(await decide(`findingWaive(findings: [1], until: "${at(0)}", reason: "holiday")`)).toEqual([
    expect.stringMatching(/ends in the future/),
  ]);
  const { findings } = await t.mutate(
    `findingWaive(findings: [1], until: "${at(soon(2))}", reason: "holiday")`,
    'findings { status }',
  );
  expect(findings).toEqual([{ status: 'WAIVED' }]);
  await eventually(async () => (await steps(1)).includes('EXPIRED'));
  await t.send(t.done('ab', hoursAgo(-1), 'a -> b'));
  expect(await steps(1)).toEqual(['OPENED', 'WAIVED', 'EXPIRED', 'RESOLVED']);
});

test('a column that looks personal opens one review where its values begin', async () => {
  await t.send(
    t.done('ab', 1, 'a -> b', { schema: { a: 'id email phone dob', b: 'email' }, cols: 'b.email <- a.email' }),
  );
  expect(await t.open()).toEqual([
    'a.dob may be pii. Its name suggests a date of birth.',
    'a.email may be pii. Its name suggests an email address.',
    'a.phone may be pii. Its name suggests a phone number.',
  ]);
  await t.mutate('findingAccept(findings: [2], dryRun: true)');
  expect(await t.tags('b.email')).toEqual([]);
  expect([
    await decide('findingAccept(findings: [2])'),
    await decide('findingReject(findings: [3], reason: "a model of phone")'),
  ]).toEqual([[], []]);
  await t.tag('a.dob', 'pii');
  expect([await t.tags('b.email'), await t.tags('a.phone')]).toEqual([['pii'], []]);
  expect(
    (await t.findings('status', '{ statuses: [OPEN, RESOLVED, ACCEPTED, REJECTED] }')).map(({ status }) => status),
  ).toEqual(['RESOLVED', 'ACCEPTED', 'REJECTED']);

  await t.send(
    t.snapshot(2, { a: 'id:int phone:text' }),
    t.snapshot(3, { a: 'id:int' }),
    t.snapshot(4, { a: 'id:int phone:text' }),
  );
  expect(await t.open()).toEqual([]);
  expect(await decide('findingAccept(findings: [3])')).toEqual(['Finding 3 is rejected already.']);
  expect(await decide('findingAccept(findings: [9])')).toEqual(['There is no finding 9.']);
});

test('a review opens only where the values begin, whatever they are called on the way', async () => {
  await t.send(t.snapshot(1, { a: 'email', b: 'contact', c: 'contact_email' }));
  await t.send(t.done('ab', 2, 'a -> b', { cols: 'b.contact <- a.email' }));
  await t.send(t.done('bc', 2, 'b -> c', { cols: 'c.contact_email <- b.contact' }));
  expect(await t.open()).toEqual(['a.email may be pii. Its name suggests an email address.']);
});

test("a scanner's result and an odd volume open reviews, which a policy can turn off", async () => {
  const write = (minute, rows) =>
    t.done('ab', minute, 'a -> b', { schema: { b: 'notes' }, facets: { b: counted(rows) } });
  await t.sendBatch([1, 2, 3, 4, 5, 6, 7].map((minute) => write(minute, 1000 + minute)));
  await t.send(write(8, 20));
  const scan = `scanResultsRecord(scanner: "Macie", results: [{ asset: ${t.of('b.notes')}, category: "NAME" }])`;
  expect([await decide(scan), await decide(scan)]).toEqual([[], []]);
  expect(await t.open()).toEqual(['b got 20 rows, where 1,004 is usual.', 'b.notes may be pii. Macie found NAME.']);
  await t.send(write(9, 1000));
  await t.mutate('findingAccept(findings: [2])');
  expect([await t.open(), await t.tags('b.notes')]).toEqual([[], ['pii']]);

  await t.apply({ reviews: { personalData: false, volume: false } });
  await t.send(write(10, 90_000), t.snapshot(10, { c: 'email:text' }));
  expect(await t.open()).toEqual([]);
});

test('findings follow a merge, and close with their dataset or their rule', async () => {
  await t.send(t.snapshot(1, { a: 'x:int', b: 'x:int', c: 'x:int' }));
  await t.apply({ rules: [rule('owned', '*', { requireOwner: true })] });
  expect(await decide('findingAccept(findings: [1])')).toEqual([expect.stringMatching(/is no review/)]);
  await t.mutate(`datasetsMerge(dataset: ${t.named('a')}, into: ${t.named('b')})`);
  expect(await t.open()).toEqual(['b has no owner.', 'c has no owner.']);
  await t.send(t.datasetEvent('c', 2, { facets: { c: { lifecycleStateChange: { lifecycleStateChange: 'DROP' } } } }));
  expect(await t.open()).toEqual(['b has no owner.']);
  await t.apply({});
  expect(await t.open()).toEqual([]);
});
