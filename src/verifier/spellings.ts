// The links that need no fact, since the two names themselves show that they are one dataset.
import type { Name } from './format.js';

/** For each platform: its schemes, its default port, and whether its names are paths or ignore letter case. */
const PLATFORMS: [schemes: string, port: string, names?: 'paths' | 'any case' | 'topics'][] = [
  ['s3 s3a s3n', '', 'paths'],
  ['gs gcs', '', 'paths'],
  ['abfss abfs wasb wasbs', '', 'paths'],
  ['hdfs', '8020', 'paths'],
  ['ftp', '21', 'paths'],
  ['sftp', '22', 'paths'],
  ...'adl oss cos cosn obs webhdfs viewfs dbfs file box filenet mssharepoint'
    .split(' ')
    .map((scheme): [string, string, 'paths'] => [scheme, '', 'paths']),
  ['snowflake', '443', 'any case'],
  ['trino', '443', 'any case'],
  ['databricks', '443', 'any case'],
  ['unitycatalog unity-catalog', '443', 'any case'],
  ['awsathena athena', '443', 'any case'],
  ['postgres postgresql', '5432', 'any case'],
  ['crate', '5432', 'any case'],
  ['redshift', '5439', 'any case'],
  ['vertica', '5433', 'any case'],
  ['mssql sqlserver', '1433', 'any case'],
  ['oracle', '1521', 'any case'],
  ['db2', '6789', 'any case'],
  ['teradata', '1025', 'any case'],
  ['hive', '9083', 'any case'],
  ['cassandra', '9042', 'any case'],
  ...'glue presto spark impala duckdb exasol hana'
    .split(' ')
    .map((scheme): [string, string, 'any case'] => [scheme, '', 'any case']),
  ['mysql mariadb', '3306'],
  ['fabric-warehouse', '1433'],
  ['oceanbase', '2881'],
  ['clickhouse', '8123'],
  ['milvus', '19530'],
  ['mongodb', '27017'],
  ['bigquery', ''],
  ['kafka', '9092', 'topics'],
  ['http', '80', 'topics'],
  ['https', '443', 'topics'],
  ...'pubsub pulsar kinesis amqp'.split(' ').map((scheme): [string, string, 'topics'] => [scheme, '', 'topics']),
];

const HOST_NOISE: Record<string, RegExp> = {
  snowflake: /(\.us-west-[12])?(\.aws)?((\.privatelink)?\.snowflakecomputing\.(com|cn))?$/,
  file: /^localhost$/,
};

function read(namespace: string): { address: string; scheme?: string; names?: string } {
  if (/^arn:aws[a-z-]*:glue:/i.test(namespace)) {
    return { address: namespace.toLowerCase(), scheme: 'glue', names: 'any case' };
  }
  const [, sent = '', slashes, user = '', authority = '', path = ''] =
    /^(?:jdbc:)?([a-z][a-z\d+-]*)(?::(?:(\/\/)(?:https?:\/\/)?([^/@]*@)?([^/]*))?(\/.*)?)?$/is.exec(namespace) ?? [];
  const known = PLATFORMS.find(([schemes]) => schemes.split(' ').includes(sent.toLowerCase()));
  if (!known && !slashes) return { address: namespace };
  const [schemes = sent.toLowerCase(), port = '', names] = known ?? [];
  const scheme = schemes.split(' ')[0] as string;
  let host = authority.toLowerCase().replace(new RegExp(`:(${port}|none)?$`), '');
  if (Object.hasOwn(HOST_NOISE, scheme)) host = host.replace(HOST_NOISE[scheme] as RegExp, '');
  if (scheme === 'snowflake') host = host.replaceAll('_', '-');
  if (scheme === 'abfss') host = host.replace('.blob.core.', '.dfs.core.');
  const place = `${user}${host}${path.replace(/(?<!\/)\/+$/, '')}`;
  return { address: place ? `${scheme}://${place}` : scheme, scheme, names };
}

export function addressOf(namespace: string): string {
  return read(namespace).address;
}

function objectOf({ namespace, name }: Name): string {
  const { address, scheme, names } = read(namespace);
  let plain = name;
  if (names === 'paths') {
    const [url = ''] = /^[a-z][a-z\d]*:(\/\/[^/]*)?(?=\/)/i.exec(name) ?? [];
    plain = name.slice(addressOf(url) === address ? url.length : 0).replace(/(?<!\/)\/+$/, '');
    if (scheme !== 'file') plain = plain.replace(/^\/+/, '');
  } else if (scheme === 'bigquery') {
    plain = name.replace(/:([^:.]+\.[^:.]+)$/, '.$1').replace(/YYYYMMDD$/, '*');
  } else if (scheme && names !== 'topics') {
    if (scheme === 'mssql') plain = name.replace(/(?<=^|\.)\[([^[\]]+)\](?=\.|$)/g, '$1');
    plain = plain.replace(/^(?:None|null)?\.([^.]+\.[^.])/, '$1');
  }
  return JSON.stringify([address, names === 'any case' ? plain.toLowerCase() : plain]);
}

/** What follows a table's name in that of a series of its partitions, decorators or branches. */
const PARTS = /^(?:(?:\/(?:[^/=]+=)?\*)+|[$@]\*|\.(?:branch|tag|snapshot_id|at_timestamp)_[^./]+)$/;

export function isImplied({ from, to }: { from: Name; to: Name }): boolean {
  const isPart =
    from.namespace === to.namespace && from.name.startsWith(to.name) && PARTS.test(from.name.slice(to.name.length));
  return isPart || objectOf(from) === objectOf(to);
}

const DATE = String.raw`(?:19|20)\d\d(?:-?\d\d(?:-?\d\d(?:[T _-]?\d[\d:.-]*Z?)?)?|(?:/\d\d){1,3})`;
const FILE = String.raw`(?:part-(?:[mr]-)?\d|\d{6}_\d|\*\.)[^/]*`;

/** The names that a series stands for, such as each day's for `visits/dt=*`. */
export function membersOf({ name }: Name): RegExp {
  const escaped = name
    .replace(/[\\^$.+?()[\]{}|]/g, '\\$&')
    .replace(/YYYYMMDD(?=$|\\\$|@)/, String.raw`(?:19|20)\d\d[01]\d[0-3]\d`);
  const pattern = escaped.replace(/(=|\/|\$|@|(?:branch|tag|snapshot_id|at_timestamp)_|)\*/g, (_, before: string) => {
    const value = {
      '=': '[^/=]*',
      '/': `(?:${DATE}|${FILE}|\\*)`,
      $: '\\w+',
      '@': '[\\d-]+',
      '': '(?:(?:19|20)\\d*)?\\*',
    }[before];
    return before + (value ?? '[^./]*\\d[^./]*');
  });
  return new RegExp(`^${pattern}(?:/${FILE})?/*$`);
}
