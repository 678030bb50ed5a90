// How two dataset names compare, from their text alone.

import { keyOf } from '../../base/digest.js';
import { memoisedPair } from '../../base/memo.js';
import type { Name } from '../facts/reports.js';
import { partOf, SHARD_DATE } from './parts.js';
import { addressOf, platformOf, withoutTrailingSlashes } from './platforms.js';

/** How dbt and Airflow write a database that is not set. */
const NO_DATABASE = /^(?:None|null)?\.(?=[^.]+\.[^.])/;
const BRACKETED_PART = /(?<=^|\.)\[([^[\]]+)\](?=\.|$)/g;
const OWN_URL = /^[a-z][a-z\d]*:(?:\/\/[^/]*)?(?=\/)/i;

export function lacksDatabase({ name }: Name): boolean {
  return NO_DATABASE.test(name);
}

/** A name without all that its platform ignores, except for letter case. */
export function tidied({ namespace, name }: Name): string {
  const { address, scheme, holds } = platformOf(namespace);
  if (holds === 'paths') {
    const path = withoutTrailingSlashes(name.replace(OWN_URL, (url) => (addressOf(url) === address ? '' : url)));
    // Only a local path can be relative.
    return scheme === 'file' ? path : path.replace(/^\/+/, '');
  }
  if (holds === 'topics' || scheme === '') return name;
  if (scheme === 'bigquery') {
    return name.replace(/:(?=[^:.]+\.[^:.]+$)/, '.').replace(new RegExp(`${SHARD_DATE}$`), '*');
  }
  return (scheme === 'mssql' ? name.replace(BRACKETED_PART, '$1') : name).replace(NO_DATABASE, '');
}

const REMEMBERED_NAMES = 50_000;

function foldedForm(name: Name): string {
  return platformOf(name.namespace).folds ? tidied(name).toLowerCase() : tidied(name);
}

export interface Form {
  /** Two names at one address are spellings of one table if their `text` is equal. */
  text: string;
  /** The `text` of the table that the name is, or is a part of. */
  whole: string;
  /** The name is of a partition or shard that is kept under its own name, and not under its series. */
  isLonePart: boolean;
  isWildcard: boolean;
  isDotted: boolean;
}

const formIn = memoisedPair((namespace, name): Form => {
  const [{ scheme, holds }, part] = [platformOf(namespace), partOf({ namespace, name })];
  const text = foldedForm({ namespace, name });
  return {
    text,
    whole: part ? foldedForm({ namespace, name: part.table ?? part.series }) : text,
    isLonePart: part !== undefined && part.series !== name,
    isWildcard: scheme === 'bigquery' && /[^$@]\*$/.test(name),
    isDotted: holds === 'tables' && !name.includes('/'),
  };
}, REMEMBERED_NAMES);

export function formOf({ namespace, name }: Name): Form {
  return formIn(namespace, name);
}

/**
 * Why a name may mean the data of another at its address: it is the end of that name, it is the table that the other
 * is a lone part of, or it is a wildcard that matches the other.
 */
export type Likeness = 'SHORT' | 'WHOLE' | 'WILDCARD';

export function likenessOf(vague: Form, exact: Form): Likeness | undefined {
  if (vague.text === exact.text) return undefined;
  if (vague.isDotted && exact.text.at(-vague.text.length - 1) === '.' && exact.text.endsWith(vague.text)) {
    return 'SHORT';
  }
  if (exact.isLonePart && !vague.isLonePart && exact.whole === vague.whole) return 'WHOLE';
  return vague.isWildcard && exact.text.startsWith(vague.text.slice(0, -1)) ? 'WILDCARD' : undefined;
}

/** The headings that a name is indexed under. Two names that may be one dataset always share a heading. */
export function headingsOf(name: Name): string[] {
  const [{ scheme, holds }, { whole }] = [platformOf(name.namespace), formOf(name)];
  if (holds !== 'tables') return [whole];
  const cut = whole.lastIndexOf('.') + 1;
  return scheme === 'bigquery' && cut > 0 ? [whole.slice(cut), whole.slice(0, cut)] : [whole.slice(cut)];
}

/** The names under one heading. */
export type Index = [namespace: string, name: string][];

export function indexKeysOf(name: Name): string[] {
  return headingsOf(name).map((heading) => keyOf('names', addressOf(name.namespace), heading));
}
