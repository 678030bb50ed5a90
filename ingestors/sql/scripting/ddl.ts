// Follows the DDL that is read from tokens: drops, truncations, generated columns and changes of type.

import { isTemporary } from '../analysis/local-tables.js';
import type { StatementAnalyser } from '../statements/index.js';
import { Unsupported } from '../statements/write-builder.js';
import { ABOUT_TABLE, DROPS, indexAfter, namesAfter, onlyDefines, targetIndex } from '../syntax/statement-kinds.js';
import { splitAtCommas, type Token } from '../syntax/tokens.js';
import { inside, joined, nameEnd, nameFrom, outermost, type Statement, statementOf, wordAt } from '../syntax/words.js';
import { columnIn, columnsIn, type Defined, defineType, generate } from './columns.js';
import { followParents } from './renames-and-swaps.js';
import type { Runner } from './runner.js';

const HAS_EXPRESSIONS = / (?:AS|IDENTITY|MATERIALIZED|ALIAS|DEFAULT|ROWVERSION) /;

/** Applies DROP, TRUNCATE, DELETE, ROLLBACK and CREATE TYPE to the script's local tables and types. */
export function followRemoval(statement: Statement, changes: StatementAnalyser, runner: Runner): void {
  const { outline, tokens } = statement;
  for (const name of namesAfter(statement, DROPS)) runner.targets.drop(name);
  if (outline.startsWith('ROLLBACK ')) runner.analysis.locals.rollBack();
  const emptied = namesAfter(statement, /^TRUNCATE (?:TABLE )?(?:IF EXISTS )?(?:ONLY )?(?!.* PARTITIONS? )/);
  const deleted = namesAfter(statement, /^DELETE (?:FROM )?(?=\S+ (?:\. \S+ )*(?:WHERE TRUE )?$)/);
  for (const name of [...emptied, ...deleted]) changes.empty(name);
  const list = indexAfter(statement, /^CREATE TYPE .*? AS (?:TABLE )?(?=\( )/);
  if (list !== undefined) defineType(nameFrom(tokens, 2), inside(tokens, list), runner.analysis);
}

/** The columns that a CREATE TABLE lists, or that an ALTER TABLE adds. `rest` is what follows the table's name. */
function columnsOf({ outline }: Statement, rest: Token[], runner: Runner): Defined[] {
  if (outline.startsWith('CREATE ')) return wordAt(rest, 0) === '(' ? columnsIn(inside(rest, 0), runner.analysis) : [];
  return splitAtCommas(rest).flatMap((action) => {
    const start = indexAfter(statementOf(action), /^(?:ADD|MODIFY) (?:COLUMN )?(?:IF NOT EXISTS )?/);
    return start === undefined ? [] : columnIn(action.slice(start), runner.analysis);
  });
}

/** `ALTER COLUMN a TYPE … USING b` and ClickHouse's `UPDATE a = b` give a column new values. */
function followRewrites(name: Token[], rest: Token[], runner: Runner): void {
  for (const action of splitAtCommas(rest)) {
    const column = indexAfter(statementOf(action), /^ALTER (?:COLUMN )?(?=\S+ .*(?:USING|SET EXPRESSION AS) )/);
    const value = action.slice(outermost(action, /^(?:USING|AS)$/) + 1);
    const others = value.filter((token) => token.text.toLowerCase() !== action[column ?? 0]?.text.toLowerCase());
    // A cast of the column itself moves nothing.
    const isCast = others.length < value.length && (others.length === 0 || others[0]?.word === '::');
    if (column !== undefined && !isCast) {
      runner.attempt(joined('UPDATE', name, 'SET', action.slice(column, column + 1), '=', value));
    }
  }
}

/** MySQL's `CHANGE a b type` gives a column a new name. */
function renameIn(action: Token[]): Token[] | undefined {
  const at = indexAfter(statementOf(action), /^CHANGE (?:COLUMN )?/);
  return at === undefined
    ? undefined
    : joined('RENAME COLUMN', action.slice(at, at + 1), 'TO', action.slice(at + 1, at + 2));
}

/** Follows CREATE and ALTER of a table or a view. Returns false for any other statement. */
export function followTable(statement: Statement, parse: () => void, runner: Runner): boolean {
  const start = ABOUT_TABLE.test(statement.outline) ? targetIndex(statement) : undefined;
  if (start === undefined) return false;
  const { analysis, targets } = runner;
  const { tokens, outline } = statement;
  const end = nameEnd(tokens, start);
  const [name, written, rest] = [nameFrom(tokens, start), tokens.slice(start, end), tokens.slice(end)];
  const creates = outline.startsWith('CREATE ');
  if (!creates && wordAt(rest, 0) === 'UPDATE') {
    runner.attempt(joined('UPDATE', written, 'SET', rest.slice(1)));
    return true;
  }
  const changed = creates ? undefined : splitAtCommas(rest).map(renameIn);
  if (changed?.some((action) => action !== undefined)) {
    splitAtCommas(rest).forEach((action, at) => runner.attempt(joined('ALTER TABLE', written, changed[at] ?? action)));
    return true;
  }
  if (!creates && / (?:USING|EXPRESSION) /.test(outline)) followRewrites(written, rest, runner);
  try {
    parse();
  } catch (error) {
    if (!(error instanceof Unsupported) || !onlyDefines(statement)) throw error;
    const columns = columnsOf(statement, rest, runner).map((column) => ({ name: column.name }));
    const temporary = isTemporary(name) || / (?:TEMP|TEMPORARY|VOLATILE) (?:TABLE|VIEW) /.test(outline);
    const isRead =
      creates &&
      columns.length > 0 &&
      wordAt(tokens, start - 1) !== 'VIEW' &&
      !/ (?:LIKE|INHERITS|PARTITIONED) /.test(outline);
    const ifNotExists = !isRead || outline.includes(' IF NOT EXISTS ');
    if (creates) targets.define({ name, temporary, ifNotExists }, isRead ? columns : [], !isRead);
    if (!isRead) runner.noteUnread();
  }
  if (creates) followParents(statement, start, runner);
  if (!HAS_EXPRESSIONS.test(outline) || wordAt(tokens, start - 1) === 'VIEW') return true;
  const [columns, local] = [columnsOf(statement, rest, runner), analysis.local(name)];
  const automatic = columns.filter(({ isAutomatic }) => isAutomatic).map((column) => column.name);
  const table = creates && !local && automatic.length > 0 ? analysis.catalog.target(name, false) : undefined;
  if (local) local.automatic = [...(local.automatic ?? []), ...automatic];
  else if (table) analysis.catalog.automatic.set(table, automatic);
  generate(written, columns, local, runner);
  return true;
}
