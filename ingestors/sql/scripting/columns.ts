// Reads column lists from tokens: those of table variables and types, and the generated columns of any table.
import type { Analysis } from '../analysis/analysis.js';
import type { Contents } from '../analysis/contents.js';
import { NOTHING } from '../analysis/flow.js';
import type { LocalTable } from '../analysis/local-tables.js';
import { type Column, isColumn, isOpen } from '../analysis/relation.js';
import { closing, type Token } from '../syntax/tokens.js';
import { type Identifier, identifier } from '../syntax/tree.js';
import { isName, joined, outermost, wordAt } from '../syntax/words.js';
import { typedItems } from './routines.js';
import type { Runner } from './runner.js';

export interface Defined {
  token: Token;
  name: string;
  /** The expression of a generated column, or a default that may refer to other columns. */
  expression?: Token[];
  /** The engine fills the column, so an INSERT with no column list may skip it. */
  isAutomatic: boolean;
}

const NOT_A_COLUMN =
  /^(?:CONSTRAINT|PRIMARY|UNIQUE|FOREIGN|CHECK|INDEX|LIKE|EXCLUDE|PERIOD|FULLTEXT|SPATIAL|PROJECTION)$/;
const AFTER_EXPRESSION =
  /^(?:PERSISTED|STORED|VIRTUAL|COMMENT|CODEC|TTL|CONSTRAINT|PRIMARY|UNIQUE|REFERENCES|CHECK|OPTIONS)$/;

function expressionIn(tokens: Token[], analysis: Analysis): Token[] | undefined {
  // Only in these engines can a default be made from other columns.
  const hasDerivedDefaults = /^(?:clickhouse|snowflake|mysql|duckdb)$/.test(analysis.dialect.name);
  const start = outermost(tokens, hasDerivedDefaults ? /^(?:AS|MATERIALIZED|ALIAS|DEFAULT)$/ : /^AS$/, 1) + 1;
  if (start >= tokens.length || /^(?:IDENTITY|ROW|AS|ON|TRANSACTION_ID|SEQUENCE_NUMBER)$/.test(wordAt(tokens, start))) {
    return undefined;
  }
  const all = tokens.slice(start, outermost(tokens, AFTER_EXPRESSION, start));
  const isEnclosed = wordAt(all, 0) === '(' && (isName(all[closing(all, 0) + 1]) || closing(all, 0) === all.length - 1);
  const expression = isEnclosed
    ? all.slice(0, closing(all, 0) + 1)
    : all.slice(0, wordAt(all, all.length - 2) === 'NOT' ? -2 : undefined);
  const isDefault = wordAt(tokens, start - 1) === 'DEFAULT';
  return isDefault && !isEnclosed && analysis.dialect.name === 'mysql' ? undefined : expression;
}

export function columnIn(tokens: Token[], analysis: Analysis): Defined[] {
  const [token] = tokens;
  const isKey =
    token?.word === 'KEY' && tokens.slice(1, 3).some(({ word }) => word === '(') && analysis.dialect.twoParts;
  if (!token || isKey || NOT_A_COLUMN.test(token.word)) return [];
  const isAutomatic = outermost(tokens, /^(?:AS|IDENTITY|MATERIALIZED|ALIAS|ROWVERSION)$/, 1) < tokens.length;
  const name = analysis.spell(identifier(token.text, token.word === '"'));
  return [{ token, name, expression: expressionIn(tokens, analysis), isAutomatic }];
}

export function columnsIn(list: readonly Token[], analysis: Analysis): Defined[] {
  return typedItems(list).flatMap((tokens) => columnIn(tokens, analysis));
}

export function emptyTable(names: readonly string[]): Contents {
  return { items: names.map((name): Column => ({ name, flow: NOTHING })), rows: NOTHING };
}

/**
 * Follows each generated column as `UPDATE name SET column = expression`. A local table repeats that after each write.
 */
export function generate(
  name: Token[],
  columns: readonly Defined[],
  local: LocalTable | undefined,
  runner: Runner,
): void {
  const names = new Set(columns.map((column) => column.name.toLowerCase()));
  const isDerived = ({ expression, isAutomatic }: Defined): boolean =>
    !!expression && (isAutomatic || expression.some((token) => isName(token) && names.has(token.text.toLowerCase())));
  const updates = columns
    .filter(isDerived)
    .map(({ token, expression = [] }) => joined('UPDATE', name, 'SET', [token], '=', expression));
  if (updates.length === 0) return;
  const earlier = local?.generate;
  const work = (): void => {
    // These updates are writes too, and must not trigger another round.
    if (local) local.generate = undefined;
    earlier?.();
    for (const update of updates) runner.attempt(update);
    if (local) local.generate = work;
  };
  work();
}

const typeKey = (name: readonly Identifier[]): string => `type ${name.at(-1)?.name ?? ''}`;

export function defineType(name: readonly Identifier[], list: readonly Token[], analysis: Analysis): void {
  const names = columnsIn(list, analysis).map((column) => column.name);
  analysis.state.set(analysis.variables.named(typeKey(name)), emptyTable(names));
}

/** The fields of a type that the script made, or of the row of a table, if all are known. */
export function fieldsOfType(
  name: readonly Identifier[],
  analysis: Analysis,
  isTable: boolean = false,
): string[] | undefined {
  const { variables, catalog, state } = analysis;
  const cell = variables.find(typeKey(name)) ?? analysis.local(name);
  const [table, ...others] = cell ? [] : catalog.rowTypes(name, isTable);
  const items = cell
    ? state.get(cell)?.items
    : table && others.length === 0
      ? catalog.relationOf(table).items
      : undefined;
  return items && !items.some(isOpen) ? items.filter(isColumn).map((column) => column.name) : undefined;
}
