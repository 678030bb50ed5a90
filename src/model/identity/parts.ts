// Names for a part of a table: a partition, a date shard, a decorator, a branch. New ones come every day, so all of one
// layout are filed under one name, their series, and a table's thousandth partition costs what its second did.
import type { Name } from '../facts/reports.js';
import { type Platform, platformOf, withoutTrailingSlashes } from './platforms.js';

export interface Part {
  /** The name with a placeholder for whatever differs from part to part. */
  series: string;
  /** The name of the whole table. Date shards have none but their series. */
  table?: string;
}

/** Takes the place of a shard's date. A star would be a wildcard, which reads other tables too. */
export const SHARD_DATE = 'YYYYMMDD';

const [YEAR, MONTH, DAY] = [String.raw`(?:19|20)\d\d`, '(?:0[1-9]|1[0-2])', String.raw`(?:0[1-9]|[12]\d|3[01])`];

const KEY_VALUE = /^([^=]+)=[^=]*$/;
const DATE_FOLDER = new RegExp(String.raw`^${YEAR}(?:-?${MONTH}|(-?)${MONTH}\1${DAY}(?:[T _-]?\d[\d:.-]*Z?)?)$`);
const DATE_FOLDERS = new RegExp(String.raw`(?<=[^/])/${YEAR}/${MONTH}(?:/${DAY}(?:/[0-2]\d)?)?(?=/|$)`);
/** The names that Spark, Hadoop and Hive give the data files of a folder. Unlike `orders.csv`, they name no table. */
const DATA_FILE = /^(?:part-(?:[mr]-)?\d|\d{6}_\d)/;
const ANY_FILE = /^\*\.[\w.]+$/;

function partOfPath(name: string): Part | undefined {
  const folders = withoutTrailingSlashes(name).replace(DATE_FOLDERS, '/*').split('/');
  const top = folders.findIndex(Boolean);
  const layout: string[] = [];
  const last = folders.at(-1) as string;
  const file = folders.length > top + 1 && (DATA_FILE.test(last) || ANY_FILE.test(last)) ? folders.pop() : undefined;
  while (folders.length > top + 1) {
    const folder = folders.at(-1) as string;
    const key = KEY_VALUE.exec(folder)?.[1];
    if (key === undefined && folder !== '*' && !DATE_FOLDER.test(folder)) break;
    layout.push(key === undefined ? '*' : `${key}=*`);
    folders.pop();
  }
  // Outside a partition, `*.csv` and `*.json` of one folder may well be two tables.
  if (layout.length === 0 && !DATA_FILE.test(file ?? '')) return undefined;
  const table = folders.join('/');
  return { table, series: [table, ...(layout.length > 0 ? layout.reverse() : ['*'])].join('/') };
}

const DECORATOR = /(?<=[^.])(?:(\$)(?:\d+|__NULL__|__UNPARTITIONED__|\*)|(@)(?:-?\d+(?:--?\d*)?|\*))$/;
const SHARD = new RegExp(String.raw`(?<=[^.\d])(?:${YEAR}${MONTH}${DAY}|${SHARD_DATE})$`);
const SOME_SHARDS = /(?<=_)(?:19|20)\d{0,6}\*$/;

function partInBigQuery(name: string): Part | undefined {
  const decorator = DECORATOR.exec(name);
  if (decorator) {
    const table = name.slice(0, decorator.index).replace(SHARD, SHARD_DATE);
    return { table, series: `${table}${decorator[1] ?? decorator[2]}*` };
  }
  if (SHARD.test(name)) return { series: name.replace(SHARD, SHARD_DATE) };
  return name.endsWith('*') ? { series: name.replace(SOME_SHARDS, '*') } : undefined;
}

const ICEBERG_CATALOGS = new Set('hive glue spark databricks unitycatalog iceberg nessie http https'.split(' '));
const REFERENCE = /\.(branch|tag|snapshot_id|at_timestamp)_([^./]+)$/;
const SESSION_CATALOG = /^(?:spark_catalog|hive_metastore|None)\./;

/** `branch_offices` may be a table, so it is a branch only after as many parts as a table's name has there. */
function partOfIceberg(name: string, { scheme }: Platform): Part | undefined {
  const reference = REFERENCE.exec(name);
  if (!reference) return undefined;
  const table = name.slice(0, reference.index);
  const hasNoCatalog = scheme === 'glue' || (scheme === 'hive' && !SESSION_CATALOG.test(name));
  if (table.replace(/^table\//, '').split(/[./]/).length < (hasNoCatalog ? 2 : 3)) return undefined;
  return { table, series: /\d/.test(reference[2] as string) ? `${table}.${reference[1]}_*` : name };
}

/** Undefined for the name of a whole table. A series is a part too, and its own series. */
export function partOf({ namespace, name }: Name): Part | undefined {
  const platform = platformOf(namespace);
  if (platform.holds === 'paths') return partOfPath(name);
  if (platform.scheme === 'bigquery') return partInBigQuery(name);
  return ICEBERG_CATALOGS.has(platform.scheme) ? partOfIceberg(name, platform) : undefined;
}

/** True of a name that stands for parts of a table. What drops or overwrites one of them leaves the others. */
export function isSeries(name: Name): boolean {
  return partOf(name)?.series === name.name;
}

/** The table that a series belongs to. */
export function tableOf(series: Name): Name | undefined {
  const part = partOf(series);
  return part?.series === series.name && part.table ? { namespace: series.namespace, name: part.table } : undefined;
}
