// Checks a file's statements by their words alone, where parsing is not needed or has failed.

import { nameText } from '../../sql/analysis/tables.js';
import { renamesIn } from '../../sql/scripting/renames-and-swaps.js';
import { DROPS, namesAfter, onlyDefines, targetOf } from '../../sql/syntax/statement-kinds.js';
import type { Token } from '../../sql/syntax/tokens.js';
import type { Identifier } from '../../sql/syntax/tree.js';
import { isName, leavesOf, nameFrom, outermost, type Statement } from '../../sql/syntax/words.js';

/** Whether a statement holds all the rest of its file, which could not be tokenised. */
export function isCutOff({ tokens }: Statement): boolean {
  return tokens.at(-1)?.type === 'UNREADABLE';
}

/** Whether a statement loads literal rows. Those must not reach the journal, unless they use a variable or a call. */
export function isData({ outline }: Statement): boolean {
  if (outline.startsWith('COPY ')) return outline.includes(' FROM STDIN ');
  return /^(?:INSERT|REPLACE) .*? VALUES? /.test(outline) && !/ (?:SELECT|UPDATE|RETURNING|OUTPUT) /.test(outline);
}

/** Drops the INSERTs of literal rows that use no variable and no known routine, which are most of a dump. */
export function withoutData(statements: readonly Statement[], isRoutine: (name: string) => boolean): Statement[] {
  const setting = leavesOf(statements).filter(
    ({ outline, declares }) => declares || /^(?:DECLARE|SET|LET) /.test(outline),
  );
  const variables = new Set(
    setting.flatMap(({ tokens }) => tokens.filter(isName).map(({ text }) => text.toLowerCase())),
  );
  const mayHoldColumn = ({ word, text }: Token): boolean => {
    const name = text.toLowerCase();
    const isVariable = name.startsWith('@') || /^(?:getvariable|current_setting)$/.test(name) || variables.has(name);
    return word !== "'" && (isVariable || isRoutine(name));
  };
  return statements.filter((statement) => {
    const { tokens } = statement;
    return !isData(statement) || tokens.slice(outermost(tokens, /^VALUES?$/)).some(mayHoldColumn);
  });
}

/** Whether a statement writes rows to a table, as opposed to defining a view or only a table's columns. */
export function putsRows(statement: Statement): boolean {
  return !/^(?:CREATE|ALTER) (?:\S+ ){0,12}?VIEW /.test(statement.outline) && !onlyDefines(statement);
}

/** The names, in lower case, of the tables that a file creates or renames to, and later drops or renames. */
export function scratchTables(statements: readonly Statement[], twoParts: boolean | undefined): Set<string> {
  const [created, gone] = [new Set<string>(), new Set<string>()];
  const key = (name: readonly Identifier[]): string => nameText(name).toLowerCase();
  const make = (name: readonly Identifier[]): void => {
    created.add(key(name));
    gone.delete(key(name));
  };
  const remove = (name: readonly Identifier[]): void => {
    if (created.has(key(name))) gone.add(key(name));
  };
  for (const statement of leavesOf(statements)) {
    const { tokens, outline } = statement;
    const into = /^(?:SELECT|WITH) (?!.* INSERT )/.test(outline) ? outermost(tokens, /^INTO$/) + 1 : tokens.length;
    if (outline.startsWith('CREATE ')) make(targetOf(statement) ?? []);
    else if (into < tokens.length) make(nameFrom(tokens, into));
    namesAfter(statement, DROPS).forEach(remove);
    for (const [from, to] of renamesIn(statement, twoParts)) {
      remove(from);
      make(to);
    }
  }
  return gone;
}

/** The tables that a statement drops, or gives another name. */
export function removedBy(statement: Statement): Identifier[][] {
  return [...renamesIn(statement).map(([from]) => from), ...namesAfter(statement, DROPS)];
}
