// Statements that give the rows of one table to another without a query: renames, swaps, and moves of partitions.

import { PLACEHOLDER } from '../analysis/contents.js';
import { NOTHING } from '../analysis/flow.js';
import type { Relation } from '../analysis/relation.js';
import { readTable } from '../analysis/tables.js';
import { Unsupported, WriteBuilder } from '../statements/write-builder.js';
import { indexAfter, targetIndex } from '../syntax/statement-kinds.js';
import { splitAtCommas, type Token } from '../syntax/tokens.js';
import { type Identifier, identifier, split } from '../syntax/tree.js';
import { inside, joined, nameEnd, nameFrom, outermost, type Statement, statementOf, wordAt } from '../syntax/words.js';
import { DONE, type Handler, type Outcome, type Runner } from './runner.js';

type TablePair = [from: Identifier[], to: Identifier[]];

const RENAME_OR_SWAP_WORDS =
  / (?:RENAME|SWAP|SWITCH|EXCHANGE|ATTACH|APPEND|REPLACE|MOVE|SCHEMA|TRANSFER|INHERITS?|OF|STREAM|SYNONYM) /;
const STREAM_COLUMNS = ['METADATA$ACTION', 'METADATA$ISUPDATE', 'METADATA$ROW_ID'];

function namedBy(text: string): Identifier[] {
  return split(identifier(text.replace(/[[\]"]/g, '')));
}

/** The new names that a statement gives to tables. */
export function renamesIn(statement: Statement, twoParts: boolean = false): TablePair[] {
  const { tokens, outline } = statement;
  const listed = indexAfter(statement, /^RENAME (?:TABLES? |OBJECT (?::: )?)?(?!USER |COLUMN )/);
  if (listed !== undefined) {
    return splitAtCommas(tokens.slice(listed)).map((pair) => [nameFrom(pair, 0), nameFrom(pair, nameEnd(pair, 0) + 1)]);
  }
  const procedure = indexAfter(statement, /^EXEC(?:UTE)? (?:\S+ \. )*SP_RENAME (?=' , ' (?:, ' )?$)/);
  if (procedure !== undefined) {
    const [from = [], to = [], kind = []] = [0, 2, 4].map((at) => namedBy(tokens[procedure + at]?.text ?? 'object'));
    return from.length < 3 && /^object$/i.test(kind[0]?.name ?? '') ? [[from, [...from.slice(0, -1), ...to]]] : [];
  }
  const transferred = indexAfter(statement, /^ALTER SCHEMA \S+ TRANSFER (?:OBJECT :: )?/);
  if (transferred !== undefined) {
    return [[nameFrom(tokens, transferred), [...nameFrom(tokens, 2), ...nameFrom(tokens, transferred).slice(-1)]]];
  }
  const start = outline.startsWith('ALTER ') ? targetIndex(statement) : undefined;
  if (start === undefined) return [];
  const [name, end] = [nameFrom(tokens, start), nameEnd(tokens, start)];
  const action = statementOf(tokens.slice(end, end + 8));
  if (action.outline.startsWith('SET SCHEMA ')) {
    return [[name, [...name.slice(0, -2), ...nameFrom(tokens, end + 2), ...name.slice(-1)]]];
  }
  const at = indexAfter(action, /^RENAME (?:(?:TO|AS) |(?=\S+ (?:\. \S+ )?$))/);
  if (at === undefined) return [];
  const given = nameFrom(tokens, end + at);
  // A new name with no schema stays in the old one's. MySQL puts it in the session's, if that is known.
  return [[name, given.length === 1 && !twoParts ? [...name.slice(0, -1), ...given] : given]];
}

function rename([from, to]: TablePair, { analysis, targets }: Runner): void {
  const local = analysis.local(from);
  const relation = readTable(from, { analysis });
  targets.drop(from);
  const name =
    to.length === 1 && from.length > 1 && analysis.catalog.qualify(to).length === 1
      ? [...from.slice(0, -1), ...to]
      : to;
  // With `quiet`, it is no gap if the new name is not among the outputs, as with a table that is only set aside.
  targets.create({ name, temporary: !!local && !local.permanent, quiet: true }, relation);
}

function copy({ items, rows }: Relation, to: Identifier[], { analysis, targets }: Runner, quiet = false): void {
  const writing = new WriteBuilder(to, analysis);
  writing.fillByName(items);
  writing.dependOn(rows);
  targets.write(writing, quiet);
}

/** Two existing tables each get the rows of the other. A table that the script created has its contents replaced. */
function swap([a, b]: TablePair, runner: Runner): void {
  const { analysis, targets } = runner;
  const sides = [
    [b, readTable(a, { analysis })],
    [a, readTable(b, { analysis })],
  ] as const;
  for (const [name, relation] of sides) {
    const local = analysis.local(name);
    if (local && !local.isAppendOnly) targets.addLocal({ name, temporary: !local.permanent, quiet: true }, relation);
    else copy(relation, name, runner);
  }
}

/** The rows of a partition show in its parent, and those that are put in the parent land in a partition. */
function attach([child, parent]: TablePair, runner: Runner, bothWays: boolean): void {
  const { analysis } = runner;
  const show = (from: Identifier[], to: Identifier[]): void =>
    runner.separately(() => {
      if (analysis.local(to) ?? analysis.catalog.target(to, false)) {
        copy(readTable(from, { analysis }), to, runner, true);
      }
    });
  if (bothWays) show(parent, child);
  show(child, parent);
}

function followAlter(tokens: Token[], start: number, runner: Runner): Outcome | undefined {
  const { analysis } = runner;
  const [name, end] = [nameFrom(tokens, start), nameEnd(tokens, start)];
  const action = statementOf(tokens.slice(end));
  const after = (pattern: RegExp): Identifier[] | undefined => {
    const at = indexAfter(action, pattern);
    return at === undefined ? undefined : nameFrom(tokens, end + at);
  };
  const swapped = after(/^(?:SWAP WITH|EXCHANGE PARTITION .*?WITH TABLE|REPLACE WITH TABLE) /);
  const destination = after(/^(?:SWITCH (?:PARTITION .*?)?TO|MOVE PARTITION .*?TO TABLE) /);
  const origin = after(/^(?:APPEND|(?:REPLACE|ATTACH) PARTITION (?:(?!VALUES )\S+ )*?)FROM |^APPEND FROM /);
  const [child, parent] = [after(/^ATTACH PARTITION (?=.* (?:FOR VALUES|DEFAULT) )/), after(/^INHERIT /)];
  if (swapped) swap([name, swapped], runner);
  else if (destination) copy(readTable(name, { analysis }), destination, runner);
  else if (origin) copy(readTable(origin, { analysis }), name, runner);
  else if (child) attach([child, name], runner, true);
  else if (parent) attach([name, parent], runner, false);
  else return undefined;
  return DONE;
}

/** Follows CREATE STREAM and CREATE SYNONYM as copies of the table that they show. */
function followAlias(statement: Statement, runner: Runner): Outcome | undefined {
  const start = indexAfter(statement, /^CREATE (?:OR REPLACE )?(?:PUBLIC )?(?:STREAM|SYNONYM) (?:IF NOT EXISTS )?/);
  const source = indexAfter(statement, /^.*? (?:ON (?:\S+ )??(?:TABLE|VIEW)|FOR|CLONE) /);
  if (start === undefined || source === undefined) return undefined;
  const [name, table] = [nameFrom(statement.tokens, start), nameFrom(statement.tokens, source)];
  const { items, rows } = readTable(table, { analysis: runner.analysis });
  const more = / STREAM .* ON /.test(statement.outline)
    ? STREAM_COLUMNS.map((each) => ({ name: each, flow: NOTHING }))
    : [];
  runner.targets.create({ name, quiet: true }, { items: [...items, ...more], rows });
  return DONE;
}

export const followRenameOrSwap: Handler = (statement, runner) => {
  const { tokens, outline } = statement;
  if (!/^(?:ALTER|RENAME|CREATE|EXCHANGE) /.test(outline) || !RENAME_OR_SWAP_WORDS.test(` ${outline}`)) {
    return undefined;
  }
  const renames = renamesIn(statement, runner.analysis.dialect.twoParts);
  for (const pair of renames) runner.separately(() => rename(pair, runner));
  if (renames.length > 0) return DONE;
  if (outline.startsWith('EXCHANGE TABLES ')) {
    swap([nameFrom(tokens, 2), nameFrom(tokens, nameEnd(tokens, 2) + 1)], runner);
    return DONE;
  }
  const start = targetIndex(statement);
  if (start === undefined) return followAlias(statement, runner);
  return outline.startsWith('ALTER ') ? followAlter(tokens, start, runner) : undefined;
};

/** Follows PARTITION OF and INHERITS in a CREATE TABLE, after the table itself has been created. */
export function followParents({ tokens, outline }: Statement, start: number, runner: Runner): void {
  const [name, end] = [nameFrom(tokens, start), nameEnd(tokens, start)];
  if (wordAt(tokens, end) === 'PARTITION' && wordAt(tokens, end + 1) === 'OF') {
    attach([name, nameFrom(tokens, end + 2)], runner, true);
  }
  if (!outline.includes(' INHERITS ( ')) return;
  for (const parent of splitAtCommas(inside(tokens, outermost(tokens, /^INHERITS$/) + 1))) {
    attach([name, nameFrom(parent, 0)], runner, false);
  }
}

/** Follows T-SQL's `sp_rename 'old', 'new' [, 'kind']`. Each item of `args` lists the strings that it may be. */
export function followProcedureRename(args: readonly (readonly string[] | undefined)[], runner: Runner): Outcome {
  const [old, fresh, kind = 'OBJECT'] = args.map((texts) => texts && (texts.length === 1 ? texts[0] : PLACEHOLDER));
  if (!/^(?:OBJECT|COLUMN)$/i.test(kind)) return DONE;
  if (!old || !fresh || (old + fresh).includes(PLACEHOLDER)) throw new Unsupported();
  const [from, to] = [old, fresh].map(namedBy) as TablePair;
  const [table, column] = [from.slice(0, -1), from.at(-1) as Identifier];
  if (/^COLUMN$/i.test(kind) || (table.length > 0 && runner.analysis.catalog.knows(table))) {
    const quoted = table.map(({ name }) => `[${name}]`).join('.');
    runner.perform(joined(`ALTER TABLE ${quoted} RENAME COLUMN [${column.name}] TO [${to.at(-1)?.name}]`));
  } else rename([from, [...table, ...to.slice(-1)]], runner);
  return DONE;
}
