// Files and folders that SQL names by a URL or a path, as OpenLineage names them.
import type { Name } from '../../../src/model/facts/reports.js';
import { type Identifier, identifier } from './tree.js';

const URL_PARTS = /^([a-z][a-z\d]*):\/\/([^/]*)(.*)$/is;
const SCHEMES: Record<string, string> = { s3a: 's3', s3n: 's3', gcs: 'gs' };

/** Turns a URL into a one-part name without credentials or wildcards. A relative path gives undefined. */
export function locationIn(text: string): Identifier[] | undefined {
  const url = text.trim().replace(/^(?:(file|dbfs):)?\/(?!\/)/i, (_, scheme: string = 'file') => `${scheme}:///`);
  const [, given, authority = '', rest = ''] = URL_PARTS.exec(url) ?? [];
  if (!given || /[{}$]/.test(authority)) return undefined;
  const scheme = given.toLowerCase();
  const host = authority.replace(/^[^@]*:[^@]*@/, '');
  const folders = rest
    .replace(/\?\w+=.*/s, '')
    .split('/')
    .filter(Boolean);
  const wildcard = folders.findIndex((folder) => /[*?[{$]/.test(folder));
  const path = wildcard < 0 ? folders : folders.slice(0, wildcard);
  // Snowflake puts Azure's container in the path, and Spark before the host.
  const start = scheme === 'azure' ? `wasbs://${path.shift()}@${host}` : `${SCHEMES[scheme] ?? scheme}://${host}`;
  return [identifier([start, ...path].join('/'), true)];
}

export function urlOf([only, ...more]: readonly Identifier[]): string | undefined {
  return only && more.length === 0 && URL_PARTS.test(only.name) ? only.name : undefined;
}

/** The dataset at a URL that `locationIn` gave. */
export function datasetAt(url: string): Name | undefined {
  const [, scheme, host, path = ''] = URL_PARTS.exec(url) ?? [];
  if (scheme === undefined) return undefined;
  return host
    ? { namespace: `${scheme}://${host}`, name: path.slice(1) || '/' }
    : { namespace: scheme, name: path || '/' };
}

/** The URL of a dataset, if it is a file or a folder. */
export function urlOfDataset({ namespace, name }: Name): string | undefined {
  const isStore = /^(?:s3[an]?|gc?s|wasbs?|abfss?|hdfs|dbfs|file|oss|r2)(?::|$)/i.test(namespace);
  const start = namespace.includes('://') ? namespace : `${namespace.replace(/:$/, '')}://`;
  return isStore ? locationIn(`${start}/${name}`)?.[0]?.name : undefined;
}
