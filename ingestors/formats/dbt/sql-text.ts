// Inspects rendered SQL by its words. The parser cannot be used, since unrendered Jinja leaves placeholders.
import { mentions } from '../../sql/syntax/mentions.js';
import type { Node } from './artifacts.js';

const QUOTED = String.raw`'(?:[^']|'')*'|"[^"]*"|\x60[^\x60]*\x60`;
const COMMENT = new RegExp(String.raw`(${QUOTED})|--.*|/\*[^]*?\*/`, 'g');
const WORD = new RegExp(String.raw`${QUOTED}|[\p{L}\p{N}_$\uE000\uE001]+|\S`, 'gu');
const FILTERS = /^(?:where|having|qualify|limit)$/i;
const ENDS_FILTER = /^(?:group|order|window|union|except|intersect|minus|returning|on|;)$/i;

/** The SQL without comments, on one line. */
export function compactSql(sql: string): string {
  return sql
    .replace(COMMENT, (_, quoted?: string) => quoted ?? ' ')
    .replace(/\s+/g, ' ')
    .trim();
}

/** Removes the clauses that only choose rows, such as WHERE. */
export function withoutFilters(sql: string): string {
  const kept: string[] = [];
  let [depth, filterDepth]: [number, number | undefined] = [0, undefined];
  for (const word of compactSql(sql).match(WORD) ?? []) {
    if (depth === filterDepth && (word === ')' || ENDS_FILTER.test(word))) filterDepth = undefined;
    if (FILTERS.test(word)) filterDepth ??= depth;
    depth += Number(word === '(') - Number(word === ')');
    if (filterDepth === undefined) kept.push(word);
  }
  return kept.join(' ');
}

/** Whether SQL may name a node's table. */
export function namesTable(words: ReadonlySet<string>, { schema = '', identifier, alias, name }: Node): boolean {
  return mentions(words, `${schema} ${identifier ?? alias ?? name}`);
}

export function withoutLastSemicolon(sql: string): string {
  return sql.trimEnd().replace(/;$/, '');
}
