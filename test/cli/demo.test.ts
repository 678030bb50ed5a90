// One demo serves all these tests, in order, since starting a Neo4j is slow.
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { commandsFor, scratch, start, steady } from './harness.js';

const FLAGS = ['--port', '0', '--data-dir', join(scratch, 'store')];
const addressIn = (text) => /http:\/\/127\.0\.0\.1:\d+/.exec(text)[0];

let demo;
let story;
let url;
const { json, transcript } = commandsFor(() => url);

beforeAll(async () => {
  demo = start(['demo', ...FLAGS], { NEO4J_URI: 'a real store' });
  story = await demo.printed('stdout', 'Ctrl-C');
  url = addressIn(story);
}, 300_000);

test('tells the story of the shop', async () => {
  expect(await demo.printed('stderr', 'Loading')).toContain('The demo ignores NEO4J_URI');
  expect(`\n${steady(story)}`).toMatchInlineSnapshot(`
"
A shop's warehouse, from 160 events that real dbt, Spark and Airflow runs sent on three nights.
After night 1 we tagged two columns #pii: the customers' email and phone. Headwater did the rest.

Where the email went
  shop.raw.customers.email  #pii
  └─ shop.staging.stg_customers.email_address  #pii                    dbt
     ├─ shop.marts.dim_customers.contact_email  #pii                   dbt
     │  ├─ ml.churn_features.email_sha256  #pii                        Spark    *
     │  ├─ ml.churn_features.profile  #pii                             Spark
     │  │  └─ ml.churn_by_country.country  #pii                        Spark    *
     │  ├─ ml.churn_features.profile.country  #pii                     Spark    *
     │  ├─ ml.churn_features.profile.email_domain  #pii                Spark
     │  ├─ shop.marts.mailing_list.recipient  #pii                     dbt
     │  │  └─ /srv/shop/spark/exports/agency_audience.send_to  #pii    Spark    a leak: plain addresses in a CSV
     │  │     └─ /srv/shop/spark/exports/ad_match.match_key  [masked]  Spark    hashed, so the tag stops
     │  └─ shop.support.contacts.reply_to  #pii                        Airflow
     └─ shop.marts.dim_customers.email_hash  #pii                      dbt      *
  * Tagged in excess: the producer did not report the hash, or reported a struct whole. \`tag block\` corrects it.

Where it may have gone, through jobs that sent no column lineage for it
  shop.marts.campaign_conversion  #pii?  its SQL only joins on the email
  shop.marts.vip_customers        #pii?  its SQL does copy the email, through select *

What changed on night 2
  shop.raw.customers.phone was renamed to phone_number. It keeps #pii, pending review.
  shop.marts.fct_orders.receipt_title is no longer made from the email. It lost #pii.

What a change to the email could break
  13 columns, 8 datasets and 14 jobs, and possibly 2 more datasets.
  Tell data-team, finance-team, marketing-team and support-team.

Try next, in another terminal
  export HEADWATER_URL=URL
  headwater tag list agency_audience.send_to               # why is this export tagged?
  headwater tag block pii email_hash --reason hashed       # correct a producer
  headwater impact customers.email                         # all that a change could break
  headwater lineage customers.email -d --as-of 2026-03-03  # where it went on night 1
  headwater drift                                          # schema changes, and whom they hit
  headwater doctor                                         # where lineage has gaps

Explore the API at URL/graphql, or send events with OPENLINEAGE_URL=URL
Ctrl-C stops the demo.
"
`);
});

test('every command that it suggests works', async () => {
  const commands = [...steady(story).matchAll(/^ {2}headwater (.*?) +#/gm)].map(([, command]) => command);
  expect(await transcript(...commands)).toMatchInlineSnapshot(`
"
$ tag list agency_audience.send_to
/srv/shop/spark/exports/agency_audience.send_to (column in file)
  pii  inherited
    declared on shop.raw.customers.email by anonymous, NOW: Customers' contact details
    → shop.staging.stg_customers.email_address
    → shop.marts.dim_customers.contact_email
    → shop.marts.mailing_list.recipient
    → /srv/shop/spark/exports/agency_audience.send_to
$ tag block pii email_hash --reason hashed
Blocked pii at shop.marts.dim_customers.email_hash
  untagged 1 column
$ impact customers.email
A change to shop.raw.customers.email reaches 13 columns, 8 datasets and 14 jobs, and possibly 2 more datasets.

Datasets, their owners and the columns reached
  shop.staging.stg_customers               data-team                email_address
  shop.marts.dim_customers                 data-team                contact_email, email_hash
  ml.churn_features                        data-team, finance-team  email_sha256, profile, profile.country, profile.email_domain
  shop.marts.mailing_list                  marketing-team           recipient
  shop.support.contacts                    data-team                reply_to
  /srv/shop/spark/exports/agency_audience  marketing-team           send_to
  ml.churn_by_country                      data-team, finance-team  country, days_since_order
  /srv/shop/spark/exports/ad_match         marketing-team           match_key

Possibly, past a job that sent no column lineage
  shop.marts.campaign_conversion  marketing-team
  shop.marts.vip_customers

Jobs
  shop-airflow  support_desk.load_contacts
  shop-dbt      shop.marts.shop.campaign_conversion.build.run
  shop-dbt      shop.marts.shop.dim_customers.build.run
  shop-dbt      shop.marts.shop.dim_customers.build.test
  shop-dbt      shop.marts.shop.mailing_list.build.run
  shop-dbt      shop.marts.shop.vip_customers.build.run
  shop-dbt      shop.staging.shop.stg_customers.build.run
  shop-dbt      shop.staging.shop.stg_customers.build.test
  shop-spark    customer_features.adaptive_spark_plan.ml_db_churn_by_country
  shop-spark    customer_features.adaptive_spark_plan.ml_db_churn_features
  shop-spark    customer_features.execute_create_data_source_table_as_select_command.ml_churn_by_country
  shop-spark    customer_features.execute_create_data_source_table_as_select_command.ml_churn_features
  shop-spark    customer_features.execute_insert_into_hadoop_fs_relation_command.exports_ad_match
  shop-spark    customer_features.execute_insert_into_hadoop_fs_relation_command.exports_agency_audience

Whom to tell
  data-team, finance-team, marketing-team, support-team
$ lineage customers.email -d --as-of 2026-03-03
Downstream: what is made from it
  shop.raw.customers.email
  └─ shop.staging.stg_customers.email_address
     ├─ shop.marts.dim_customers.contact_email
     │  ├─ ml.churn_features.email_sha256
     │  ├─ ml.churn_features.profile
     │  │  └─ ml.churn_by_country.country
     │  ├─ ml.churn_features.profile.country
     │  │  └─ ml.churn_by_country.country  (see elsewhere)
     │  ├─ ml.churn_features.profile.email_domain
     │  │  └─ ml.churn_by_country.country  (see elsewhere)
     │  ├─ shop.marts.mailing_list.recipient
     │  │  └─ /srv/shop/spark/exports/agency_audience.send_to
     │  │     └─ /srv/shop/spark/exports/ad_match.match_key  [masked]
     │  └─ shop.support.contacts.reply_to
     ├─ shop.marts.dim_customers.email_hash
     └─ shop.marts.fct_orders.receipt_title  [ended 2026-03-03 02:00:04 UTC]

[masked]  the values are obscured, as by a hash; tags stop here by default
$ drift
shop.raw.customers  likely renamed: phone → phone_number  BREAKING
  seen     2026-03-03 02:00:03 UTC, in a run of shop.staging.shop.stg_customers.build.run
  tags     phone_number has #pii
  review   headwater rename confirm shop.raw.customers.phone_number --url URL  # or reject
  reached  3 columns, 5 datasets and 7 jobs
           shop.staging.stg_customers
           shop.marts.dim_customers
           shop.marts.campaign_conversion (possibly)
           shop.marts.vip_customers (possibly)
           shop.support.contacts
  tell     data-team, marketing-team, support-team
$ doctor
Who is reporting
  shop-dbt      17 jobs  last event 2026-03-04 02:00:05 UTC  https://github.com/OpenLineage/OpenLineage/tree/1.54.0/integration/dbt
  shop-airflow  3 jobs   last event 2026-03-03 02:20:14 UTC  https://github.com/apache/airflow/tree/providers-openlineage/2.20.3
  shop-spark    7 jobs   last event 2026-03-03 02:10:20 UTC  https://github.com/OpenLineage/OpenLineage/tree/1.53.0/integration/spark

Blind jobs: 2
  They sent no column lineage for these inputs, so past them tags are only possible.
  shop.marts.shop.campaign_conversion.build.run  shop-dbt
    shop.marts.dim_customers → shop.marts.campaign_conversion
  shop.marts.shop.vip_customers.build.run  shop-dbt
    shop.marts.dim_customers → shop.marts.vip_customers

Names that look like one table: 1
  If they are one, lineage breaks between them. Join them with \`serve --naming\` or the datasetsMerge mutation.
  One lacks the database or schema that the other has.
    customers           postgres://localhost:5432  only column lineage names it: it may be a CTE, and no table
    shop.raw.customers  postgres://localhost:5432

✓ Every batch run older than 24 hours has ended.

✓ No event drew a warning.
"
`);
});

test('the phone shows as renamed under both names, and stays tagged once that is confirmed', async () => {
  expect(
    await transcript(
      'impact raw.customers.phone',
      'lineage phone_number -d',
      'rename confirm phone_number',
      'tag list phone_number',
    ),
  ).toMatchInlineSnapshot(`
"
$ impact raw.customers.phone
! Note: shop.raw.customers.phone was likely renamed to phone_number, at 2026-03-03 02:00:03 UTC. Ask about that name too.
Nothing that is known depends on shop.raw.customers.phone.
$ lineage phone_number -d
Downstream: what is made from it
  shop.raw.customers.phone_number  #pii  [likely renamed from phone]
  └─ shop.staging.stg_customers.phone  #pii
     └─ shop.marts.dim_customers.phone  #pii
        └─ shop.support.contacts.phone  #pii
$ rename confirm phone_number
Confirmed the rename to shop.raw.customers.phone_number
  no asset's tags or owners changed
$ tag list phone_number
shop.raw.customers.phone_number (column in postgres://localhost:5432)
  pii  inherited
    declared on shop.raw.customers.phone by anonymous, NOW: Customers' contact details
"
`);
});

test('a second server on its data folder is refused', async () => {
  const { code, stderr } = await start(['serve', ...FLAGS]).finished();
  expect(stderr).toContain(`Another Headwater (process ${demo.child.pid}) is using the data folder`);
  expect(code).toBe(1);
});

test('after kill -9, serve finds all the data there, and stops cleanly', async () => {
  const tagged = await json('tag find pii');
  expect(tagged.columns).toHaveLength(16);
  await demo.stop('SIGKILL');

  const server = start(['serve', ...FLAGS]);
  url = addressIn(await server.printed('stdout', 'Query it'));
  expect(await json('tag find pii')).toEqual(tagged);
  expect((await server.stop('SIGINT')).code).toBe(0);
}, 300_000);
