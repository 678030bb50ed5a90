// Guesses what a routine that cannot be followed may read and write, from the words in its code.
import { unique } from '../../../src/base/collections.js';
import { lastPartOf } from './scripts.js';
import { stringsIn, type TableNames } from './table-names.js';

export interface Code {
  sql: string;
  /** The table of a trigger or a rule, whose rows the code receives. */
  table?: string;
  /** The code runs before a row is written, and may change the row. */
  changesRow?: boolean;
  /** The code's language is not SQL. */
  isOpaque?: boolean;
}

export interface Doubt {
  inputs: string[];
  output: string;
}

export const IS_DYNAMIC = /\bexecute\s+(?!function\b|procedure\b)|\bprepare\s+\w+\s+from\b/i;
const TARGET =
  /\b(?:(?:insert|merge|replace)\s+(?:ignore\s+)?into|(?<!\b(?:for|do|key)\s+)update|copy|create\s+(?:\w+\s+){0,3}(?:table|view))\s+(?:if\s+not\s+exists\s+|only\s+)?((?:"[^"\n]{1,100}"|[^\s(,;])*)/gi;
const SOURCE = /(?:\b(?:from|join|using|table)\s+|[,']\s*)((?:"[^"\n]{1,100}"|[\w.`$])+)/gi;
const PLACEHOLDER = /%(?:\d\$)?[Is]|\{\w*\}|['"`]/g;
/** Matches a name that is built at run time: it has a placeholder, or its string ends in the middle of it. */
const IS_BUILT = /^$|[%{']/;

const BUILT_SOURCE = /\b(?:from|join|table)\s+(?:[\w."`]*[%{]|(?:[\w."`]*[._])?')/i;

function bodyOf({ sql }: Code): string {
  return sql.replace(/\bCREATE (?:CONSTRAINT )?TRIGGER [^]*?\b(?:EXECUTE (?:FUNCTION|PROCEDURE)|FOR EACH ROW\n)/, ' ');
}

/** The names that the code seems to write. With `isFollowed`, only the SQL inside its strings is searched. */
export function targetsOf(program: Code, isFollowed: boolean): string[] {
  const body = bodyOf(program);
  const inner = body.slice(body.indexOf('$') + 1).matchAll(/\$((?!function|procedure)\w*)\$([^]*?)\$\1\$/g);
  const texts = isFollowed ? [...stringsIn(body), ...[...inner].map(([, , text = '']) => text)] : [body];
  return texts.flatMap((text) =>
    [...text.matchAll(TARGET)].map(([, name = '']) => name + (text.endsWith(name) && /^$|[._]$/.test(name) ? "'" : '')),
  );
}

/**
 * Guesses the targets of dynamic SQL that builds a table's name from pieces: they are the tables whose names contain
 * most of the pieces. If the source's name is built too, the target's name without a piece is taken as the source.
 */
function builtFrom(program: Code, names: readonly string[], tables: TableNames): Doubt[] {
  const { table } = program;
  const body = bodyOf(program);
  const own = table !== undefined && /\b(?:TG_)?(?:TABLE_NAME|RELNAME|RELID)\b/i.test(body) ? [lastPartOf(table)] : [];
  const pieces = unique(
    [...stringsIn(body), ...names.flatMap((name) => name.split(PLACEHOLDER)), ...own].map((piece) =>
      piece.toLowerCase(),
    ),
  );
  const fitting = (name: string): string[] =>
    pieces.filter((piece) => /^[\w.]{3,}$/.test(piece) && name.toLowerCase().includes(piece));
  const others = tables.all.filter((name) => name !== table);
  const best = others.reduce((most, name) => Math.max(most, fitting(name).length), 1);
  return others
    .filter((name) => fitting(name).length === best)
    .map((output) => {
      const stems = fitting(output).map((piece) =>
        lastPartOf(output.toLowerCase().replace(piece, piece.endsWith('.') ? '.' : '')),
      );
      return { output, inputs: BUILT_SOURCE.test(body) ? tables.in(...stems).filter((name) => name !== output) : [] };
    });
}

/** What unfollowed code may copy. The parser has already put narrower doubts on the targets in `found`. */
export function doubtsOf(program: Code, isFollowed: boolean, tables: TableNames, found: readonly string[]): Doubt[] {
  const { table, changesRow } = program;
  const targets = targetsOf(program, isFollowed);
  const built = targets.filter((name) => IS_BUILT.test(name) && tables.in(name).length === 0);
  const doubts = [
    ...tables.in(...targets).map((output): Doubt => ({ output, inputs: [] })),
    ...(built.length > 0 ? builtFrom(program, built, tables) : []),
    ...(program.isOpaque && changesRow && table !== undefined ? [{ output: table, inputs: [] }] : []),
  ];
  const read = tables.in(...[...bodyOf(program).matchAll(SOURCE)].map(([, name = '']) => name));
  return doubts.flatMap(({ output, inputs }) => {
    if (found.includes(output)) return inputs.length > 0 ? { output, inputs } : [];
    const others = unique([
      ...inputs,
      ...(table === undefined ? [] : [table]),
      ...read.filter((name) => name !== output),
    ]);
    return { output, inputs: others.length > 0 ? others : [output] };
  });
}

/** A call that is given the names of several tables may copy any of them into another. */
export function copiesAmong(sql: string, tables: TableNames): Doubt[] {
  return tables
    .passedIn(sql)
    .flatMap((all) => all.map((output) => ({ output, inputs: all.filter((name) => name !== output) })));
}
