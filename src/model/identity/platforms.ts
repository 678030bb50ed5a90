// What a dataset's namespace says of its platform, and the one address that all its spellings stand for.
import { memoised } from '../../base/memo.js';

export interface Platform {
  /** The same for every spelling of the namespace. */
  address: string;
  /** The usual scheme among its synonyms. Empty for a namespace that is only a label. */
  scheme: string;
  /** What the platform's names are. Dots in a path or a topic do not separate a database from a table. */
  holds: 'paths' | 'topics' | 'tables';
  /** The letter case in which the platform stores an unquoted name. Absent where case tells names apart. */
  folds?: 'upper' | 'lower';
}

function table(rows: Record<string, string>): Map<string, string> {
  return new Map(Object.entries(rows).flatMap(([value, keys]) => keys.split(' ').map((key) => [key, value] as const)));
}

const SYNONYMS = table({
  s3: 's3a s3n',
  gs: 'gcs',
  abfss: 'abfs wasb wasbs',
  postgres: 'postgresql',
  mssql: 'sqlserver',
  mysql: 'mariadb',
  awsathena: 'athena',
  unitycatalog: 'unity-catalog',
});

const HOLDS = table({
  paths: 's3 gs abfss adl oss cos cosn obs hdfs webhdfs viewfs dbfs file ftp sftp box filenet mssharepoint',
  topics: 'kafka pubsub pulsar kinesis amqp http https',
});

const FOLDS = table({
  upper: 'snowflake oracle db2 teradata exasol hana',
  lower:
    'postgres redshift hive glue awsathena trino presto unitycatalog databricks spark impala mssql duckdb cassandra crate vertica',
});

const DEFAULT_PORTS = table({
  21: 'ftp',
  22: 'sftp',
  80: 'http',
  443: 'https snowflake trino unitycatalog databricks awsathena',
  1025: 'teradata',
  1433: 'mssql fabric-warehouse',
  1521: 'oracle',
  2881: 'oceanbase',
  3306: 'mysql',
  5432: 'postgres crate',
  5433: 'vertica',
  5439: 'redshift',
  6789: 'db2',
  8020: 'hdfs',
  8123: 'clickhouse',
  9042: 'cassandra',
  9083: 'hive',
  9092: 'kafka',
  19530: 'milvus',
  27017: 'mongodb',
});

/** What stands before the host is a user or an Azure container. It and the path keep their letter case. */
const WITH_HOST = /^(?:jdbc:)?([a-z][a-z\d+-]*):\/\/(?:https?:\/\/)?([^/@]*@)?([^/]*)(.*)$/is;
const WITHOUT_HOST = /^([a-z][a-z\d-]*)(?::(\/.*)?)?$/is;
const GLUE = /^arn:aws[a-z-]*:glue:/i;

/** Producers add the domain, or fill in the cloud and the region that an account's name leaves out. */
function snowflakeAccount(host: string): string {
  return host
    .replace(/(?:\.privatelink)?\.snowflakecomputing\.(?:com|cn)/, '')
    .replace(/\.aws$/, '')
    .replace(/\.us-west-[12]$/, '')
    .replaceAll('_', '-');
}

function hostOf(scheme: string, sent: string): string {
  // Airflow writes a port that is not set as None.
  const host = sent
    .toLowerCase()
    .replace(/:(\d*|none)$/, (whole, port) => (['', 'none', DEFAULT_PORTS.get(scheme)].includes(port) ? '' : whole));
  if (scheme === 'snowflake') return snowflakeAccount(host);
  // One storage account serves the same files at both endpoints.
  if (scheme === 'abfss') return host.replace('.blob.core.', '.dfs.core.');
  return scheme === 'file' && host === 'localhost' ? '' : host;
}

export function withoutTrailingSlashes(path: string): string {
  let end = path.length;
  while (path[end - 1] === '/') end -= 1;
  return path.slice(0, end);
}

function platform(address: string, scheme: string): Platform {
  return { address, scheme, holds: HOLDS.get(scheme) ?? 'tables', folds: FOLDS.get(scheme) } as Platform;
}

export const platformOf = memoised((namespace): Platform => {
  if (GLUE.test(namespace)) return platform(namespace.toLowerCase(), 'glue');
  const [url, bare] = [WITH_HOST.exec(namespace), WITHOUT_HOST.exec(namespace)];
  const sent = (url ?? bare)?.[1]?.toLowerCase() ?? '';
  const scheme = SYNONYMS.get(sent) ?? sent;
  const isKnown = scheme === 'bigquery' || [HOLDS, FOLDS, DEFAULT_PORTS].some((known) => known.has(scheme));
  if (!url && !isKnown) return platform(namespace, '');
  const place = `${url?.[2] ?? ''}${hostOf(scheme, url?.[3] ?? '')}${withoutTrailingSlashes(url?.[4] ?? bare?.[2] ?? '')}`;
  return platform(place ? `${scheme}://${place}` : scheme, scheme);
});

export function addressOf(namespace: string): string {
  return platformOf(namespace).address;
}
