import { beforeAll, expect, test } from '@jest/globals';
import { useServer } from '../support/server.js';
import { BLIND, COPY, commandsFor, HASH, snapshot, write } from './harness.js';

const server = useServer();
const { output, send, transcript } = commandsFor(() => server.url);

beforeAll(() =>
  send(write('b', { a: COPY }), write('c', { b: COPY }), write('hashed', { c: HASH }), write('opaque', { a: BLIND })),
);

test('a tag is tried, added, explained, blocked and removed', async () => {
  expect(
    await transcript(
      'tag add #PII a.x --dry-run',
      'tag list',
      'tag add pii a.x --reason GDPR',
      'tag list c.x',
      'tag list opaque',
      'tag find pii',
      'tag find pi',
      'tag remove pii c.x',
      'tag block pii b.x --reason cleaned',
      'tag list b.x',
      'tag unblock pii b.x',
      'tag remove pii a.x',
    ),
  ).toMatchInlineSnapshot(`
"
$ tag add #PII a.x --dry-run
Dry run: would add pii to a.x
  would tag 3 columns and 3 datasets
  would mark 1 column and 1 dataset as possibly tagged
$ tag list
There are no tags yet.
$ tag add pii a.x --reason GDPR
Added pii to a.x
  tagged 3 columns and 3 datasets
  marked 1 column and 1 dataset as possibly tagged
$ tag list c.x
c.x (column in db)
  pii  inherited
    declared on a.x by anonymous, NOW: GDPR
    → b.x
    → c.x
$ tag list opaque
opaque (dataset in db)
  pii  possible
    declared on a.x by anonymous, NOW: GDPR
    → opaque
    The job load_opaque sent no column lineage from a to opaque.
    If it is there:  headwater tag add pii opaque -n db
    If it is not:    headwater tag rule-out pii opaque -n db --reason WHY
$ tag find pii
Datasets and their columns
  a  x
  b  x
  c  x

Possibly; \`tag doubts\` says why
  opaque  x
$ tag find pi
Nothing is tagged pi. Did you mean pii?
$ tag remove pii c.x
! c.x has the tag pii from a.x. Remove it there, or block it here with \`tag block\`.
exit 1
$ tag block pii b.x --reason cleaned
Blocked pii at b.x
  untagged 2 columns and 2 datasets
$ tag list b.x
b.x (column in db)
  pii  blocked
    by anonymous, NOW: cleaned
$ tag unblock pii b.x
Unblocked pii at b.x
  tagged 2 columns and 2 datasets
$ tag remove pii a.x
Removed pii from a.x
  untagged 3 columns and 3 datasets
  cleared a possible tag from 1 column and 1 dataset
"
`);
});

test('a tag that flows upstream is explained in the order that it travelled', async () => {
  expect(
    await transcript(
      'tag define sox --flow upstream',
      'tag add sox hashed',
      'tag define sox --crosses-masking',
      'tag list a.x',
      'tag list',
    ),
  ).toMatchInlineSnapshot(`
"
$ tag define sox --flow upstream
Defined sox: flows upstream
  no asset's tags or owners changed
$ tag add sox hashed
Added sox to hashed
  tagged 1 column and 1 dataset
$ tag define sox --crosses-masking
Defined sox: flows upstream, also over masked edges
  tagged 3 columns and 3 datasets
$ tag list a.x
a.x (column in db)
  sox  inherited
    declared on hashed by anonymous, NOW
    ← c.x
    ← b.x
    ← a.x
$ tag list
sox  4 columns and 4 datasets  flows upstream, also over masked edges
"
`);
});

test('a slip changes nothing, and the message says what to do', async () => {
  expect(
    await transcript(
      'tag add a.x secret',
      'tag add # a.x',
      'tag block secret b.x',
      'tag add secret a.x zzzzzz',
      'tag find secret',
    ),
  ).toMatchInlineSnapshot(`
"
$ tag add a.x secret
! The tag comes first: headwater tag add secret a.x --url URL
exit 1
$ tag add # a.x
! error: command-argument value '#' is invalid for argument 'tag'. It must not be blank.
exit 1
$ tag block secret b.x
! error: required option '--reason <text>' not specified
exit 1
$ tag add secret a.x zzzzzz
! No dataset, column or job is named "zzzzzz".
exit 1
$ tag find secret
Nothing is tagged secret.
"
`);
});

test('the nearest owner wins', async () => {
  expect(
    await transcript(
      'owner add team:a a',
      'owner add ann c --role steward',
      'owner define ann --contact slack=#ann',
      'owner list hashed.x',
      'owner list',
      'owner find team:a',
      'owner find team',
      'owner remove ann c',
    ),
  ).toMatchInlineSnapshot(`
"
$ owner add team:a a
Added team:a as owner of a
  gave an owner to 4 columns and 4 datasets
$ owner add ann c --role steward
Added ann as steward of c
  gave an owner to 2 columns and 2 datasets
  displaced other owners from 2 columns and 2 datasets
$ owner define ann --contact slack=#ann
Defined ann: slack #ann
  no asset's tags or owners changed
$ owner list hashed.x
hashed.x (column in db)
  ann  steward, inherited
    slack #ann
    declared on c by anonymous, NOW
    → hashed.x
$ owner list
ann     2 columns and 2 datasets  slack #ann
team:a  2 columns and 2 datasets
$ owner find team:a
Datasets and their columns
  a  x
  b  x
$ owner find team
team owns nothing. Did you mean team:a?
$ owner remove ann c
Removed ann from c
  left 2 columns and 2 datasets to other owners
  took an owner from 2 columns and 2 datasets
"
`);
});

test('snapshots show drift, and a likely rename keeps its tag until it is rejected', async () => {
  await send(snapshot(1, { id: 'int', tel: 'text' }));
  await output('tag add private people.tel');
  await send(snapshot(2, { id: 'int', mobile: 'text' }), snapshot(3, { id: 'text', mobile: 'text' }));
  expect(
    await transcript(
      'drift people',
      'drift --since 2026-01-03 --change column-added',
      'tag list mobile',
      'rename reject mobile',
      'tag list mobile',
    ),
  ).toMatchInlineSnapshot(`
"
$ drift people
shop.people  type changed: id, int → text  BREAKING
  seen     2026-01-03 00:00:00 UTC, in a snapshot by scan
  reached  nothing

shop.people  column added: mobile, text
  seen     2026-01-02 00:00:00 UTC, in a snapshot by scan
  rename   tel → mobile, awaiting review
  tags     mobile has #private
  review   headwater rename confirm shop.people.mobile --url URL  # or reject
  reached  nothing

shop.people  column removed: tel, text  BREAKING
  seen     2026-01-02 00:00:00 UTC, in a snapshot by scan
  rename   tel → mobile, awaiting review
  tags     mobile has #private
  reached  nothing
$ drift --since 2026-01-03 --change column-added
No schema changes found.
$ tag list mobile
shop.people.mobile (column in db)
  private  inherited
    declared on shop.people.tel by anonymous, NOW
    kept through a likely rename, which awaits review
$ rename reject mobile
Rejected the rename to shop.people.mobile
  untagged 1 column and 1 dataset
$ tag list mobile
shop.people.mobile (column in db)
  has no tags
"
`);
});

test('drift upstream of a job counts from its last success', async () => {
  await send(snapshot(1, { x: 'text' }, 'a'), snapshot(2, { x: 'int' }, 'a'), write('b', { a: COPY }, { day: 3 }));
  expect(await transcript('drift --upstream-of load_c', 'drift --upstream-of load_b')).toMatchInlineSnapshot(`
"
$ drift --upstream-of load_c
a  type changed: x, text → int  BREAKING
  seen     2026-01-02 00:00:00 UTC, in a snapshot by scan
  reached  3 columns, 4 datasets and 4 jobs
           b
           opaque (possibly)
           c
           hashed
$ drift --upstream-of load_b
No schema changes found upstream of load_b since its last success.
"
`);
});

test('a doubt is listed, ruled out, and taken up again', async () => {
  await output('tag add secret a.x');
  expect(
    await transcript(
      'tag doubts secret',
      'tag rule-out secret opaque',
      'tag rule-out secret opaque --reason counts',
      'tag doubts secret',
      'tag list opaque',
      'tag unblock secret opaque',
    ),
  ).toMatchInlineSnapshot(`
"
$ tag doubts secret
Doubts, those that would settle most first: 1
  secret at opaque  reaches 1 column and 1 dataset
    The job load_opaque sent no column lineage from a to opaque.
    If it is there:  headwater tag add secret opaque -n db
    If it is not:    headwater tag rule-out secret opaque -n db --reason WHY
$ tag rule-out secret opaque
! error: required option '--reason <text>' not specified
exit 1
$ tag rule-out secret opaque --reason counts
Ruled out secret at opaque
  cleared a possible tag from 1 column and 1 dataset
$ tag doubts secret
✓ No tag is in doubt.
$ tag list opaque
opaque (dataset in db)
  secret  ruled out
    by anonymous, NOW: counts
$ tag unblock secret opaque
Unblocked secret at opaque
  marked 1 column and 1 dataset as possibly tagged
"
`);
});
