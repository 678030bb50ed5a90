import { by } from '../../../src/base/collections.js';
import { InvalidInput } from '../../../src/base/errors.js';
import { isObject } from '../../../src/base/json.js';
import { Content } from '../../../src/model/facts/content.js';
import { describe } from '../../../src/model/facts/input.js';
import {
  type Cleaning,
  cleanMember,
  type RedactionRules,
  underBothRules,
} from '../../../src/model/facts/redaction/rules.js';
import type { Facets } from '../../../src/model/facts/reports.js';
import { scrubText } from '../../../src/model/facts/secrets.js';
import { stripLiterals } from '../../../src/model/facts/sql-literals.js';
import { type ReadFacet, readCached } from './facet-cache.js';
import type { FacetScope } from './facet-meanings.js';

export interface ReadOptions {
  stripsLiterals?: boolean;
  rules?: RedactionRules;
  /** Whether the sender may write in a namespace. By default it may write in any. */
  mayWrite?: (namespace: string) => boolean;
}

/** The options and the warnings so far, while one event is read. */
export interface Reading extends ReadOptions, Cleaning {
  warnings: string[];
}

function readFacet<R>(scope: FacetScope<R>, key: string, body: unknown): ReadFacet<R> {
  const content = new Content(body);
  const meaning = scope.readers.get(key);
  const skipped = (problem: string): ReadFacet<R> => ({ content, problem, meaning: meaning?.malformed });
  if (!isObject(body)) return skipped(`it must be an object, but it is ${describe(body)}.`);
  if (body._deleted === true) return { content, deleted: true, meaning: meaning?.deleted };
  try {
    const warnings: string[] = [];
    const read = meaning?.read(body, warnings);
    return { content, meaning: read, warnings: warnings.length > 0 ? warnings : undefined };
  } catch (error) {
    if (error instanceof InvalidInput) return skipped(error.message);
    throw error;
  }
}

function cleanAndRead<R>(
  scope: FacetScope<R>,
  key: string,
  sent: unknown,
  { stripsLiterals = false, rules }: Reading,
): ReadFacet<R> {
  if (rules === 'none') {
    return readCached(sent, `${scope.id} journalled ${key}`, (value) => readFacet(scope, key, value));
  }
  return readCached(sent, `${scope.id} ${stripsLiterals} ${key}`, (value) => {
    const { current, former } = underBothRules(stripsLiterals ? stripLiterals(value, key) : value, key);
    const read = readFacet(scope, key, current);
    return former === undefined ? read : { ...read, former: new Content(former) };
  });
}

export interface ReadFacets<R> {
  /** The facets as the journal stores them: without secrets, but with the malformed ones. */
  journalled: unknown;
  facets: Facets;
  meaning: Partial<R>;
}

/** Reads one map of facets. A malformed one is skipped with a warning. */
export function readFacets<R>(scope: FacetScope<R>, sent: unknown, path: string, reading: Reading): ReadFacets<R> {
  const { warnings } = reading;
  const facets: Facets = new Map();
  const meaning: Partial<R> = {};
  if (!isObject(sent)) {
    if (sent !== undefined && sent !== null) {
      warnings.push(`Skipped ${path}: it must be an object, but it is ${describe(sent)}.`);
    }
    return { journalled: cleanMember(sent, '', reading), facets, meaning };
  }
  const journalled = Object.entries(sent)
    .toSorted(by(([key]) => key))
    .map(([sentKey, body]): [string, Content | null] => {
      const key = scrubText(sentKey);
      if (body === null) return [key, null];
      const read = cleanAndRead(scope, key, body, reading);
      const content = (reading.rules === 'former' && read.former) || read.content;
      if (read.former) reading.differs = true;
      if (read.problem) warnings.push(`Skipped ${path}.${key}: ${read.problem}`);
      else facets.set(key, read.deleted ? null : content);
      for (const warning of read.warnings ?? []) {
        warnings.push(warning.replace('Skipped ', () => `Skipped ${path}.${key}.`));
      }
      Object.assign(meaning, read.meaning);
      return [key, content];
    });
  return { journalled: Object.fromEntries(journalled), facets, meaning };
}
