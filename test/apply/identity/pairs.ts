// Pairs of names, each as a namespace and a name. HOST stands for a word of the test's own.
const rows = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/ +/));

export const ONE = rows(`
  snowflake://HOST DEPOT.CRM.MEMBERS                           snowflake://HOST depot.crm.members
  snowflake://HOST.snowflakecomputing.com D.C.M                snowflake://HOST D.C.M
  snowflake://https://HOST.eu-central-1.snowflakecomputing.com:443/ D.C.M  snowflake://HOST.eu-central-1.aws D.C.M
  snowflake://HOST.us-west-1.aws D.C.M                         snowflake://HOST "D"."C"."M"
  snowflake://HOST-my_account.privatelink.snowflakecomputing.com D.C.M  snowflake://HOST-MY-ACCOUNT D.C.M
  hive://HOST:9083 CRM.Members                                 hive://HOST crm.members
  arn:aws:glue:eu-west-1:HOST table/CRM/Members                arn:aws:glue:eu-west-1:HOST table/crm/members
  trino://HOST:443 Lake.crm.members                            trino://HOST lake.crm.members
  redshift://HOST.eu-west-1:5439 Dev.crm.members               redshift://HOST.eu-west-1 dev.crm.members
  unitycatalog://HOST Main.crm.members                         unitycatalog://HOST main.crm.members
  POSTGRESQL://HOST-DB d.c.m                                   postgres://HOST-db:5432/ d.c.m
  postgres://HOST:None d.c.m                                   jdbc:postgresql://HOST:5432 d.c.m
  sqlserver://HOST [D].[dbo].[M]                               mssql://HOST:1433 d.dbo.m
  spark://HOST:10000 None.crm.members                          spark://HOST:10000 crm.members
  postgres://HOST .crm.members                                 postgres://HOST crm.members
  kafka://HOST signups                                         kafka://HOST:9092 signups
  s3a://HOST lake/members                                      s3://HOST lake/members
  s3://HOST/ /lake/members/                                    s3n://HOST lake/members
  s3://HOST s3a://HOST/lake/members                            s3://HOST lake/members
  gcs://HOST lake/members                                      gs://HOST lake/members
  abfs://box@HOST.dfs.core.windows.net m                       wasbs://box@HOST.blob.core.windows.net /m
  hdfs://HOST:8020 /lake/members                               hdfs://HOST /lake/members/
  file /HOST/members                                           file:// /HOST/members/
  s3://HOST lake/members/dt=2026-01-01                         s3://HOST lake/members
  s3a://HOST lake/members/region=eu/dt=2026-01-01/             s3://HOST lake/members/region=us
  s3://HOST lake/members/dt=2026-01-01/part-00000-a1.parquet   s3://HOST lake/members/*
  gs://HOST lake/members/2026/01/31                            gs://HOST lake/members/2026-02-01T03:00:00Z
  hdfs://HOST /members/202601                                  hdfs://HOST /members/part-r-00001
  bigquery HOST.web.visits_20260101                            bigquery HOST.web.visits_*
  bigquery HOST.web.visits_20260101                            bigquery HOST.web.visits_2026*
  bigquery HOST.web.visits_20260101                            bigquery HOST.web.visits_20260102
  bigquery HOST.web.visits$20260101                            bigquery HOST.web.visits
  bigquery HOST:web.visits                                     bigquery HOST.web.visits@-3600000
  hive://HOST crm.members.branch_review                        hive://HOST crm.members
  spark://HOST lake.crm.members.branch_audit_20260101          spark://HOST lake.crm.members.snapshot_id_771
`);

export const TWO = rows(`
  s3://HOST lake/Members                        s3://HOST lake/members
  s3://HOST lake/members                        gs://HOST lake/members
  s3://HOST lake/members/dt=2026-01-01          s3://HOST lake/weather/dt=2026-01-01
  s3://HOST in/dt=2026-01-01/members.csv        s3://HOST in/dt=2026-01-01/weather.csv
  s3://HOST in/2026/01/01/members.csv           s3://HOST in/2026/01/01/weather.csv
  s3://HOST in/*.csv                            s3://HOST in/*.json
  s3://HOST dt=2026-01-01                       s3://HOST region=eu
  s3://HOST lake/v1                             s3://HOST lake/v2
  s3://HOST members.csv                         s3://HOST csv
  abfss://one@HOST.dfs.core.windows.net m       abfss://two@HOST.dfs.core.windows.net m
  file /HOST/members                            file HOST/members
  kafka://HOST Signups                          kafka://HOST signups
  kafka://HOST eu.signups                       kafka://HOST signups
  mysql://HOST crm.Members                      mysql://HOST crm.members
  postgres://HOST:5433 d.c.m                    postgres://HOST d.c.m
  snowflake://HOST.eu-central-1.aws D.C.M       snowflake://HOST.us-east-2.aws D.C.M
  bigquery HOST.web.Visits                      bigquery HOST.web.visits
  bigquery HOST.web.survey_1                    bigquery HOST.web.survey_2
  bigquery HOST.web.batch_12345678              bigquery HOST.web.batch_12345679
  bigquery HOST.web.visits_20260101             bigquery HOST.web.visits
  spark://HOST lake.bank.branch_offices         spark://HOST lake.bank.branch_staff
  hive://HOST spark_catalog.bank.tag_map        hive://HOST spark_catalog.bank.tag_list
  HOST Members                                  HOST members
  HOST members/dt=1                             HOST members
`);
