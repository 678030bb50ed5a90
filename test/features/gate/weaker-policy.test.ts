import { expect, test } from '@jest/globals';
import { weakeningsOf } from '../../../src/features/gate/weaker-policy.js';
import { save, start } from '../../cli/harness.js';
import { governed } from '../../support/governance.js';
import { useServer } from '../../support/server.js';

const ADMIN_KEY = 'an-admin-key-that-is-long-enough';
const server = useServer({ adminKey: ADMIN_KEY });
const policy = () => ({
  tiers: ['open', 'secret'],
  tags: { pii: { tier: 'secret' } },
  assign: [{ match: { column: 'email' }, tags: 'pii', owners: 'ann' }],
  rules: [{ name: 'no-leaks', match: { dataset: '*.export.*' }, forbidTags: 'pii' }],
});
const edited = (edit) => {
  const next = policy();
  edit(next);
  return next;
};

test.each([
  [0, 'a new rule', ({ rules }) => rules.push({ name: 'owned', requireOwner: true })],
  [0, 'one more forbidden tag', ({ rules }) => (rules[0].forbidTags = ['pii', 'pci'])],
  [0, 'a description, and another owner', ({ rules, assign }) => (rules[0].description = assign[0].owners = 'bo')],
  [0, 'a tier in between', ({ tiers }) => tiers.splice(1, 0, 'internal')],
  [0, 'a tag that goes further', ({ tags }) => (tags.pii.crossesMasking = true)],
  [1, 'no rule', ({ rules }) => rules.pop()],
  [1, 'a warning for an error', ({ rules }) => (rules[0].severity = 'warning')],
  [1, 'an exception', ({ rules }) => (rules[0].except = { dataset: '*.mine' })],
  [1, 'another forbidden tag', ({ rules }) => (rules[0].forbidTags = 'pci')],
  [1, 'a tag that stays put', ({ tags }) => (tags.pii.flow = 'none')],
  [1, 'a lower tier', ({ tags }) => (tags.pii.tier = 'open')],
  [1, 'a narrower assignment', ({ assign }) => (assign[0].except = { dataset: 'raw.*' })],
  [1, 'a function that is said to mask', (next) => (next.maskingFunctions = ['lower'])],
])('%i weakenings: %s', (count, _, edit) => {
  expect(weakeningsOf(policy(), edited(edit))).toHaveLength(count);
});

test('a change is judged under the old policy, and a weaker one ships once it is approved', async () => {
  const t = governed(server.url, ADMIN_KEY);
  await t.send(t.snapshot(1, { 'w.raw.people': 'id:int email:text' }));
  await t.apply(policy());
  const keyOf = async (name) => (await t.mutate(`keyCreate(name: "${name}", roles: [APPROVER])`, 'secret')).secret;
  const [runner, approver] = [await keyOf('ci'), await keyOf('approver')];
  const check = async (column, next) => {
    const files = [
      save('new.sql', `create table export.list as select ${column} from raw.people`),
      '--policy',
      save('policy.yaml', JSON.stringify(next)),
    ];
    const words = ['check', ...files, '-n', t.namespace, '--database', 'w', '--url', server.url];
    return (await start(words, { HEADWATER_API_KEY: runner }).finished()).code;
  };
  const weaker = edited(({ rules }) => rules.pop());
  expect([await check('email', weaker), await check('id', policy()), await check('id', weaker)]).toEqual([2, 0, 3]);
  await governed(server.url, approver).mutate('checkApprove(check: 3, environment: "production", reason: "Agreed.")');
  const weakerStill = { ...weaker, assign: [] };
  expect([await check('id', weaker), await check('id', weakerStill)]).toEqual([0, 3]);
});
