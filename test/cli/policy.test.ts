// A team's first day with a policy and the gate, on the shop. The tests follow one another.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { packagePath } from '../../src/base/package-root.js';
import { shopEvents } from '../support/everything.js';
import { governed } from '../support/governance.js';
import { useServer } from '../support/server.js';
import { commandsFor, save, scratch, start, steady } from './harness.js';

const server = useServer();
const { json, output, run, transcript } = commandsFor(() => server.url);
const SHOP = '-n postgres://localhost:5432 --database shop';
const read = (name) => readFileSync(join(scratch, name), 'utf8');
const git = (...args) =>
  execFileSync(
    'git',
    ['-c', 'user.name=Steward', '-c', 'user.email=steward@example.com', '-c', 'commit.gpgsign=false', ...args],
    {
      cwd: scratch,
      encoding: 'utf8',
    },
  ).trim();
let t;

beforeAll(async () => {
  t = governed(server.url);
  await t.sendBatch(shopEvents());
  await server.parsed();
  git('init', '--quiet');
});

test('init writes a starter, which is planned, and applied with its commit', async () => {
  expect((await start(['init']).finished()).code).toBe(0);
  expect((await start(['init']).finished()).stderr).toMatch(/exists already/);
  save('policy/shop.yml', 'assign:\n  - match: { dataset: "*.raw.customers", column: email }\n    tags: pii\n');
  git('add', 'policy');
  git('commit', '--quiet', '--message', 'Classify');
  const commit = git('rev-parse', '--short=7', 'HEAD');
  const session = await transcript(
    'policy plan',
    'policy apply --reason first',
    'policy plan',
    'tag list raw.customers.email',
  );
  expect(session.replaceAll(commit, 'COMMIT')).toMatchInlineSnapshot(`
"
$ policy plan
Differences from the server's policy
  + tiers
  + tags    pii
  + tags    pseudonymised
  + tags    secret
  + assign  column ssn or social_security_number or passport_number or iban or card_number
  + assign  column password or *_password or api_key or *_api_key or access_token or refresh_token
  + assign  dataset *.raw.customers, column email
  + rules   nothing-sensitive-in-exports
  + rules   sensitive-data-has-an-owner
  + rules   core-tables-are-dependable

Effect
  would tag 14 columns and 10 datasets
  would close 1 finding

It would open 1 finding
  error  nothing-sensitive-in-exports  pii reaches /srv/shop/spark/exports/agency_audience.send_to.

These match nothing yet
  policy/policy.yml:35  column ssn or social_security_number or passport_number or iban or card_number
  policy/policy.yml:38  column password or *_password or api_key or *_api_key or access_token or refresh_token
  policy/policy.yml:60  tag core
exit 2
$ policy apply --reason first
Applied
  + tiers
  + tags    pii
  + tags    pseudonymised
  + tags    secret
  + assign  column ssn or social_security_number or passport_number or iban or card_number
  + assign  column password or *_password or api_key or *_api_key or access_token or refresh_token
  + assign  dataset *.raw.customers, column email
  + rules   nothing-sensitive-in-exports
  + rules   sensitive-data-has-an-owner
  + rules   core-tables-are-dependable

Effect
  tagged 14 columns and 10 datasets
  closed 1 finding

It opened 1 finding
  error  nothing-sensitive-in-exports  pii reaches /srv/shop/spark/exports/agency_audience.send_to.

These match nothing yet
  policy/policy.yml:35  column ssn or social_security_number or passport_number or iban or card_number
  policy/policy.yml:38  column password or *_password or api_key or *_api_key or access_token or refresh_token
  policy/policy.yml:60  tag core
$ policy plan
The server's policy says the same.

These match nothing yet
  policy/policy.yml:35  column ssn or social_security_number or passport_number or iban or card_number
  policy/policy.yml:38  column password or *_password or api_key or *_api_key or access_token or refresh_token
  policy/policy.yml:60  tag core
$ tag list raw.customers.email
shop.raw.customers.email (column in postgres://localhost:5432)
  pii  declared
    declared by version 1 of the policy (written by Steward <steward@example.com> in COMMIT), NOW: first
"
`);

  save('policy/shop.yml', `${read('policy/shop.yml')}    owners: privacy\n`);
  await output('policy apply');
  expect((await json('policy history')).versions.map((version) => version.commit.slice(40))).toEqual(['-dirty', '']);
});

test('findings are listed, shown and answered', async () => {
  const [{ number }] = (await json('finding list --rule nothing-sensitive-in-exports')).findings;
  const session = await transcript(
    `finding waive ${number} --until 2099-01-01 --reason later`,
    `finding ack ${number} --reason mine`,
    `finding show ${number}`,
  );
  expect(session.replaceAll(new RegExp(`(?<=ing |waive |ack |show )${number}\\b`, 'g'), 'N')).toMatchInlineSnapshot(`
"
$ finding waive N --until 2099-01-01 --reason later
! A waiver ends in the future, and within 366 days.
exit 1
$ finding ack N --reason mine
Acknowledged finding N
  changed findings on 1 column
$ finding show N
Finding N  pii reaches /srv/shop/spark/exports/agency_audience.send_to.
  rule     nothing-sensitive-in-exports (error)
  status   acknowledged
  since    NOW
  owners   marketing-team
  path     shop.raw.customers.email
           → shop.staging.stg_customers.email_address
           → shop.marts.dim_customers.contact_email
           → shop.marts.mailing_list.recipient
           → /srv/shop/spark/exports/agency_audience.send_to
  history  NOW  opened by headwater
           NOW  acknowledged by anonymous: mine
"
`);
  await output(`finding waive ${number} --until 30d --reason agreed`);
  const { waivedUntil } = await t.finding(number, 'waivedUntil');
  expect((Date.parse(waivedUntil) - Date.now()) / 86_400_000).toBeCloseTo(30, 1);
});

test('the gate stops a pull request, in each form', async () => {
  mkdirSync(join(scratch, 'the change'));
  save(
    'the change/a.sql',
    `${readFileSync(packagePath('examples', 'shop', 'pull-request', 'partner_audience.sql'), 'utf8')}
    create view marts."<b>@all [x](y)" as select nope from marts.fct_orders;`,
  );
  const { code, stdout } = await run(['check', 'the change', ...`${SHOP} -o out.md -o out.sarif`.split(' ')]);
  expect([code, `\n${stdout}`]).toEqual([2, expect.stringContaining('Check 1: FAIL')]);
  expect(await output('checks 1')).toBe(stdout);
  expect(`\n${steady(stdout)}`).toMatchInlineSnapshot(`
"
Names what does not exist
  In the SQL of shop.marts.<b>@all [x](y): There is no column nope in shop.marts.fct_orders.
    at    the change/a.sql:9
    tell  finance-team
  What to do: Correct the name. If it does exist, scan the database so that Headwater knows of it.

Breaks downstream
  shop.support.contacts.callback would break. It reads shop.marts.dim_customers: column phone removed.
    at    the change/a.sql:7
    path  shop.marts.dim_customers.phone
          → shop.support.contacts.callback
    tell  data-team
  What to do: Keep what it reads until it has moved on, or change it in the same pull request.

Findings that would open
  pii reaches shop.exports.partner_audience.vip_email.
    at    the change/a.sql:2
    rule  nothing-sensitive-in-exports (error)
    path  shop.raw.customers.email
          → shop.staging.stg_customers.email_address
          → shop.marts.dim_customers.contact_email
          → shop.marts.vip_customers.vip_email
          → shop.exports.partner_audience.vip_email
    tell  data-team
  What to do: Make the rule hold, for a tag by leaving out or masking the column. Or have the policy changed first.

Where tags would newly flow
  pii would reach shop.exports.partner_audience.vip_email.
  What to do: Nothing, if that is meant. Otherwise leave the column out, or mask it.

Check 1: FAIL. The change must not ship as it is.
"
`);
  expect(read('out.md').replace(/`[\da-f]{12,}.*/, '…')).toMatchInlineSnapshot(`
"## ❌ Headwater: fail

The change must not ship as it is.

### Names what does not exist (1)

What to do: Correct the name. If it does exist, scan the database so that Headwater knows of it.

- In the SQL of shop.marts.\\<b\\>@&#8288;all \\[x\\](y): There is no column nope in shop.marts.fct\\_orders.
  - At \`the change/a.sql:9\`
  - Tell \`finance-team\`

### Breaks downstream (1)

What to do: Keep what it reads until it has moved on, or change it in the same pull request.

- shop.support.contacts.callback would break. It reads shop.marts.dim\\_customers: column phone removed.
  - At \`the change/a.sql:7\`
  - \`shop.marts.dim_customers.phone\` → \`shop.support.contacts.callback\`
  - Tell \`data-team\`

### Findings that would open (1)

What to do: Make the rule hold, for a tag by leaving out or masking the column. Or have the policy changed first.

- pii reaches shop.exports.partner\\_audience.vip\\_email.
  - At \`the change/a.sql:2\`
  - Rule \`nothing-sensitive-in-exports\` (error)
  - \`shop.raw.customers.email\` → \`shop.staging.stg_customers.email_address\` → \`shop.marts.dim_customers.contact_email\` → \`shop.marts.vip_customers.vip_email\` → \`shop.exports.partner_audience.vip_email\`
  - Tell \`data-team\`

### Where tags would newly flow (1)

What to do: Nothing, if that is meant. Otherwise leave the column out, or mask it.

- pii would reach shop.exports.partner\\_audience.vip\\_email.

Check 1, of …
"
`);

  const [{ tool, results }] = JSON.parse(read('out.sarif')).runs;
  const placeOf = ({ locations: [{ physicalLocation: at }] }) => `${at.artifactLocation.uri}:${at.region.startLine}`;
  expect(results.map((result) => `${result.level} ${result.ruleId} ${placeOf(result)}`)).toMatchInlineSnapshot(`
[
  "error broken-reader the%20change/a.sql:7",
  "error policy/nothing-sensitive-in-exports the%20change/a.sql:2",
  "error unknown-column the%20change/a.sql:9",
  "note tag-flow the%20change/a.sql:2",
]
`);
  expect(new Set(tool.driver.rules.map(({ id }) => id))).toEqual(new Set(results.map(({ ruleId }) => ruleId)));
  expect(new Set(results.map(({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash)).size).toBe(
    results.length,
  );
});

test('a scheduler halts on the failed night, and reports are written', async () => {
  expect(
    await transcript(
      'preflight mailing_list.build.run',
      'preflight fct_orders.build.run',
      'certification stg_orders',
      'check missing.sql',
    ),
  ).toMatchInlineSnapshot(`
"
$ preflight mailing_list.build.run
shop.marts.shop.mailing_list.build.run should not run.
  shop.staging.stg_newsletter_signups  test failed  Failed the test unique_stg_newsletter_signups_signup_email.
exit 2
$ preflight fct_orders.build.run
shop.marts.shop.fct_orders.build.run may run.
$ certification stg_orders
Not all of the SQL behind shop.staging.stg_orders passed the gate, and not all was approved.
  shop.staging.shop.stg_orders.build.run  never checked
$ check missing.sql
! missing.sql: no such file or folder.
exit 1
"
`);
  expect(await output('report scorecard --weeks 1 --until 2026-03-04')).toMatch(/\n2026-03-02,,\d+,/);
  expect(await output('report ropa')).toMatch(/TO BE COMPLETED.*shop\.raw\.customers/);
});

test("Macie's findings open reviews on the columns of the folder that holds the object", async () => {
  const fields = [{ name: 'Notes' }, { name: 'user', fields: [{ name: 'tel' }] }];
  await t.send({
    source: 'scan',
    takenAt: '2026-03-01T00:00:00Z',
    namespace: 's3://lake',
    datasets: [{ name: 'raw/tickets', fields }, { name: 'raw' }],
  });
  const finding = (key, type, occurrences, rest = {}) => ({
    ...rest,
    resourcesAffected: { s3Bucket: { name: 'lake' }, s3Object: { key } },
    classificationDetails: {
      result: { sensitiveData: [{ category: 'PERSONAL_INFORMATION', detections: [{ type, occurrences }] }] },
    },
  });
  const records = [
    {
      findings: [
        finding('raw/tickets/day=1/a.csv', 'NAME', { cells: [{ columnName: 'notes' }] }),
        finding('other/b.csv', 'NAME', {}),
      ],
    },
    { detail: finding('raw/tickets/b.json', 'PHONE_NUMBER', { records: [{ jsonPath: '$.user.tel[0]' }] }) },
    [
      finding('raw/tickets2/c.txt', 'ADDRESS', { lineRanges: [{ start: 1 }] }),
      finding('raw/tickets/d.txt', 'ADDRESS', {}, { archived: true }),
    ],
    { name: 'something else' },
  ];
  expect(
    await transcript(`ingest macie ${save('macie.json', records.map((record) => JSON.stringify(record)).join('\n'))}`),
  ).toMatchInlineSnapshot(`
"
$ ingest macie macie.json
! macie.json:4: error: it is no finding of Macie's: it has no resourcesAffected
! macie.json:1: warning: no dataset holds 1 object of s3://lake, such as other/b.csv
Recorded 3 results from 4 objects
  opened findings on 2 columns and 1 dataset
exit 1
"
`);
  expect(await t.open('{ rule: "scanner" }')).toEqual([
    'raw may be pii. Macie found ADDRESS.',
    'raw/tickets.Notes may be pii. Macie found NAME.',
    'raw/tickets.user.tel may be pii. Macie found PHONE_NUMBER.',
  ]);
});
