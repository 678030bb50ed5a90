// Follows changes that have more than one result: RETURNING, T-SQL's OUTPUT, INSERT … EXEC and Hive's multi-insert.

import { valueOf } from '../analysis/contents.js';
import type { Relation } from '../analysis/relation.js';
import { isTsql } from '../syntax/dialects.js';
import { closing, splitAtCommas, type Token } from '../syntax/tokens.js';
import { commaSeparated, inside, isName, joined, nameEnd, outermost, wordAt } from '../syntax/words.js';
import { cutInto } from './assignments.js';
import { unaliased } from './doubts.js';
import { DONE, GIVEN, type Handler, type Runner } from './runner.js';
import { assignRow } from './values.js';

const VERBS = /^(?:INSERT|UPDATE|DELETE|MERGE|REPLACE)$/;
const AFTER_OUTPUT = /^(?:INTO|OUTPUT|FROM|WHERE|SELECT|VALUES|DEFAULT|EXEC|EXECUTE|OPTION)$/;
const NOT_AN_ALIAS = /^(?:SET|USING|WHERE|FROM|SELECT|VALUES|DEFAULT|WITH|OVERRIDING|BY|ON|RETURNING|OUTPUT)$/;

/** Builds a SELECT of the rows that a statement changed. It reads the table, as `inserted` and `deleted` in T-SQL. */
function changedRows(list: Token[], change: Token[], tsql: boolean): Token[] {
  const verb = outermost(change, VERBS);
  let start = verb + 1;
  while (/^(?:INTO|FROM|ONLY|IGNORE|OR|REPLACE)$/.test(wordAt(change, start))) start++;
  const end = nameEnd(change, start);
  const alias = wordAt(change, end) === 'AS' ? end + 1 : end;
  const own = change.slice(start, isName(change[alias]) && !NOT_AN_ALIAS.test(wordAt(change, alias)) ? alias + 1 : end);
  const isInsert = /^(?:INSERT|REPLACE)$/.test(wordAt(change, verb));
  const from = isInsert ? change.length : outermost(change, /^(?:FROM|USING)$/, end);
  const isMerge = wordAt(change, verb) === 'MERGE';
  const where = isInsert || isMerge ? change.length : outermost(change, /^WHERE$/, end);
  const others = change.slice(from + 1, isMerge ? outermost(change, /^ON$/, from) : where);
  const real = unaliased(change, start);
  const table = change.slice(real, nameEnd(change, real));
  const names = tsql ? ['inserted', 'deleted'] : [];
  const sources = [...(real !== start ? [] : [own]), ...(others.length > 0 ? [others] : [])];
  const rows = names
    .filter((name) => list.some(({ text }) => text.toLowerCase() === name))
    .map((name) => joined(table, `AS ${name}`));
  const all = (tsql && others.length === 0 ? rows : [...sources, ...rows]).flatMap((source, at) =>
    at === 0 ? joined('FROM', source) : joined('CROSS JOIN', source),
  );
  // `$action` only says what MERGE did to a row, so it is replaced by NULL.
  const columns = list.flatMap((token, at) => {
    if (token.word === '$' && wordAt(list, at + 1) === 'ACTION') return [];
    const isAction = token.word === '$ACTION' || (token.word === 'ACTION' && wordAt(list, at - 1) === '$');
    return isAction ? joined('NULL') : token;
  });
  return joined(change.slice(0, verb), 'SELECT', columns, all);
}

function insertGiven(target: Token[], rows: Relation, runner: Runner): void {
  runner.attempt(joined('INSERT INTO', target, `SELECT * FROM ${GIVEN}`), rows);
}

function followOutput(tokens: Token[], runner: Runner): Relation | undefined {
  const clauses: { list: Token[]; target: Token[] }[] = [];
  const start = outermost(tokens, /^OUTPUT$/);
  let at = start;
  while (wordAt(tokens, at) === 'OUTPUT') {
    const end = outermost(tokens, AFTER_OUTPUT, at + 1);
    const named = wordAt(tokens, end) === 'INTO' ? nameEnd(tokens, end + 1) : end;
    const past =
      named > end && wordAt(tokens, named) === '(' && wordAt(tokens, named + 1) !== 'SELECT'
        ? closing(tokens, named) + 1
        : named;
    clauses.push({ list: tokens.slice(at + 1, end), target: tokens.slice(end + 1, past) });
    at = past;
  }
  const change = joined(tokens.slice(0, start), tokens.slice(at));
  const read = (): Relation[] => clauses.map(({ list }) => runner.query(changedRows(list, change, true)));
  // A DELETE may empty a temporary table, so its rows are read first.
  const deleted = wordAt(change, outermost(change, VERBS)) === 'DELETE' ? read() : undefined;
  runner.attempt(change);
  const results = deleted ?? read();
  clauses.forEach(({ target }, index) => target.length > 0 && insertGiven(target, results[index] as Relation, runner));
  return results.find((_, index) => clauses[index]?.target.length === 0);
}

function followReturning(tokens: Token[], runner: Runner): Relation | undefined {
  const at = outermost(tokens, /^RETURNING$/);
  const into = cutInto(tokens, outermost(tokens, /^INTO$/, at));
  const [change, list] = [tokens.slice(0, at), (into?.rest ?? tokens).slice(at + 1)];
  // Outside any routine, nothing takes the rows.
  if (!into && runner.frames.length === 0 && !runner.analysis.variables.isInBlock) return runner.perform(change);
  const read = (): Relation => runner.query(changedRows(list, change, false));
  const deleted = wordAt(change, outermost(change, VERBS)) === 'DELETE' ? read() : undefined;
  runner.attempt(change);
  const rows = deleted ?? read();
  if (!into) return rows;
  assignRow(into.places, rows, runner.analysis);
  return undefined;
}

/** Follows Hive's `FROM source INSERT … SELECT … INSERT … SELECT …` as separate inserts that share the FROM. */
function followInserts(tokens: Token[], runner: Runner): void {
  const [from, first] = [outermost(tokens, /^FROM$/), outermost(tokens, /^INSERT$/)];
  for (let start = first; start < tokens.length; ) {
    const insert = tokens.slice(start, outermost(tokens, /^INSERT$/, start + 1));
    const clauses = outermost(
      insert,
      /^(?:LATERAL|WHERE|GROUP|HAVING|ORDER|SORT|CLUSTER|DISTRIBUTE|WINDOW|LIMIT)(?:_BY)?$/,
      outermost(insert, /^SELECT$/),
    );
    runner.attempt(
      joined(tokens.slice(0, from), insert.slice(0, clauses), tokens.slice(from, first), insert.slice(clauses)),
    );
    start += insert.length;
  }
}

/** T-SQL's UPDATE may set variables too, as in `SET @last = total = total + n`. */
function followUpdateOfVariables(tokens: Token[], runner: Runner): boolean {
  const start = outermost(tokens, /^SET$/) + 1;
  const end = outermost(tokens, /^(?:FROM|WHERE|OUTPUT)$/, start);
  const items = splitAtCommas(tokens.slice(start, end));
  const isOfVariable = (item: Token[]): boolean => wordAt(item, 0).startsWith('@') && wordAt(item, 1) === '=';
  if (!items.some(isOfVariable)) return false;
  const columns = items.flatMap((item) =>
    !isOfVariable(item) ? [item] : wordAt(item, 3) === '=' ? [item.slice(2)] : [],
  );
  // Each row sees what the previous row left in the variables, so the statement runs as a loop.
  runner.analysis.state.loop(() => {
    for (const item of items.filter(isOfVariable)) {
      const rows = runner.query(changedRows(item.slice(wordAt(item, 3) === '=' ? 4 : 2), tokens, false));
      runner.analysis.dependOn(rows.rows);
      runner.analysis.assign(item[0]?.text ?? '', valueOf(rows));
    }
    if (columns.length > 0) runner.attempt(joined(tokens.slice(0, start), commaSeparated(columns), tokens.slice(end)));
  });
  return true;
}

export const followExtraOutput: Handler = ({ tokens, outline }, runner) => {
  if (outline.startsWith('UPDATE ') && isTsql(runner.analysis.dialect) && followUpdateOfVariables(tokens, runner)) {
    return DONE;
  }
  if (!/ (?:OUTPUT|RETURNING|EXEC|EXECUTE|INSERT) /.test(outline)) return undefined;
  const verb = /^(?:WITH|FROM) /.test(outline) ? outermost(tokens, /^(?:INSERT|UPDATE|DELETE|MERGE|SELECT|FROM)$/) : 0;
  const has = (word: RegExp): boolean => outermost(tokens, word, verb + 1) < tokens.length;
  if (wordAt(tokens, verb) === 'FROM' && has(/^INSERT$/)) {
    followInserts(tokens, runner);
    return DONE;
  }
  if (!VERBS.test(wordAt(tokens, verb))) return undefined;
  if (!isTsql(runner.analysis.dialect)) {
    return has(/^RETURNING$/) ? { rows: followReturning(tokens, runner) } : undefined;
  }
  const exec = outermost(tokens, /^EXEC(?:UTE)?$/);
  if (outermost(tokens, /^OUTPUT$/) < exec) return { rows: followOutput(tokens, runner) };
  if (exec < tokens.length) {
    insertGiven(tokens.slice(wordAt(tokens, 1) === 'INTO' ? 2 : 1, exec), runner.query(tokens.slice(exec)), runner);
    return DONE;
  }
  // `INSERT … SELECT … FROM (MERGE … OUTPUT …) AS changes` takes the rows that the inner statement changed.
  const inner = tokens.findIndex(({ word }, at) => word === '(' && VERBS.test(wordAt(tokens, at + 1)));
  if (inner < 0) return undefined;
  const rows = runner.query(inside(tokens, inner));
  const outer = joined(tokens.slice(0, inner), `( SELECT * FROM ${GIVEN}`, tokens.slice(closing(tokens, inner)));
  return { rows: runner.perform(outer, rows) };
};
