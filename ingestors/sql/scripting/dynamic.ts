// Follows prepared statements, and SQL that is built as a string and then run.

import { anyColumns, type Contents, EMPTY, eitherResult, PLACEHOLDER, single } from '../analysis/contents.js';
import { blindTo, merge } from '../analysis/flow.js';
import { flowOf, type Relation } from '../analysis/relation.js';
import { statementsIn } from '../splitting/index.js';
import { isTsql } from '../syntax/dialects.js';
import { isHarmless } from '../syntax/statement-kinds.js';
import { splitAtCommas, type Token, tokensOf } from '../syntax/tokens.js';
import {
  inside,
  isString,
  leavesOf,
  nameEnd,
  outermost,
  type Statement,
  sourceOf,
  unwrapped,
  wordAt,
} from '../syntax/words.js';
import { cutInto } from './assignments.js';
import { argumentsIn, callProcedure, type Passed } from './calls.js';
import { followAll } from './control.js';
import { boundName, withBoundNames } from './cursors.js';
import { doubtAbout, doubtStatement, looseTokens } from './doubts.js';
import { inFrame, MOST_FRAMES, newFrame } from './invocation.js';
import { followProcedureRename } from './renames-and-swaps.js';
import { DONE, type Handler, type Outcome, type Runner } from './runner.js';
import { assign, assignRow, valueFrom } from './values.js';

function statementsFrom(text: string, runner: Runner): Statement[] {
  const { dialect, line } = runner.analysis;
  runner.analysis.spend(text.length);
  const read = tokensOf(text, dialect);
  // An unknown piece may have held the quote that closes a string.
  const tokens = read.at(-1)?.type === 'UNREADABLE' && text.includes(PLACEHOLDER) ? looseTokens(text) : read;
  const placed = (dialect.oneDatabase ? tokens : withBoundNames(tokens)).map((token) => ({ ...token, line }));
  return statementsIn(placed, dialect);
}

/** Runs SQL with unknown pieces. Each is assumed to stay within its statement, as it does unless SQL is injected. */
function runWithPlaceholders(
  statements: Statement[],
  sql: Contents,
  args: readonly Passed[],
  runner: Runner,
): Relation | undefined {
  const leaves = leavesOf(statements).filter(
    (leaf) => !isHarmless(leaf) && !/^(?:BEGIN|ELSE|END|IF|WHILE|DECLARE) /.test(leaf.outline),
  );
  if (leaves.length === 0) return undefined;
  runner.fail('UNSUPPORTED', 'runs SQL that is built as it runs');
  const given = blindTo([sql, ...args.flatMap(({ contents }) => contents ?? [])].map(({ items }) => flowOf(items)));
  // If the placeholders are all inside literals, the statements can be followed as usual.
  const isPlain = statements.every(({ tokens }) =>
    tokens.every((token) => isString(token) || !token.text.includes(PLACEHOLDER)),
  );
  if (isPlain) followAll(statements, runner);
  const flows = leaves.map((leaf) => {
    const onlyReads = /^\(? ?SELECT /.test(leaf.outline) && !leaf.outline.includes(' INTO ');
    return onlyReads ? merge([doubtAbout(leaf.tokens, runner), given]) : doubtStatement(leaf, runner, given);
  });
  const flow = merge(flows);
  for (const { parameter, place } of args) {
    if (place && parameter) assign({ name: parameter, isPart: true }, single({ flow }), runner.analysis);
  }
  return anyColumns(flow);
}

/** Runs each string that `sql` may hold, and returns the rows of its queries. */
function run(sql: Contents, args: readonly Passed[], runner: Runner): Relation | undefined {
  const { variables, state, dialect, catalog } = runner.analysis;
  const [frame, { defaults }] = [newFrame(), catalog];
  const texts = runner.frames.length < MOST_FRAMES ? (sql.texts ?? [PLACEHOLDER]) : [PLACEHOLDER];
  const works = texts.map((text) => () => {
    const statements = statementsFrom(text, runner);
    if (!text.includes(PLACEHOLDER)) return followAll(statements, runner);
    const rows = runWithPlaceholders(statements, sql, args, runner);
    if (rows) frame.selected = eitherResult(frame.selected, rows);
  });
  const work = (): (Contents | undefined)[] => {
    const bound = args.map(({ parameter, contents }, at) =>
      variables.declare(parameter ?? (dialect.oneDatabase ? String(at + 1) : boundName(at + 1)), { contents }),
    );
    if (works.length > 1) state.branches(works);
    else works[0]?.();
    return bound.map(({ contents }) => contents);
  };
  // In T-SQL and PostgreSQL, dynamic SQL cannot see the caller's variables. In T-SQL, a USE inside it ends with it.
  const outs = inFrame(frame, runner, () =>
    isTsql(dialect) || dialect.oneDatabase ? variables.inRoutine(work) : variables.inBlock(work),
  );
  if (isTsql(dialect)) catalog.defaults = defaults;
  args.forEach(({ place }, at) => place && assign(place, outs[at] ?? EMPTY, runner.analysis));
  return frame.selected;
}

/** The values after USING, each perhaps with a name as in BigQuery's `USING 1 AS id`. */
function boundBy(list: Token[], runner: Runner): Passed[] {
  if (list.length === 0) return [];
  return splitAtCommas(runner.analysis.dialect.name === 'snowflake' ? unwrapped(list) : list).map((item) => {
    const as = outermost(item, /^AS$/);
    const parameter = as < item.length ? `@${item[as + 1]?.text}` : undefined;
    return { parameter, contents: valueFrom(item.slice(0, as), runner) };
  });
}

/** `EXEC (string)`, `EXEC sp_executesql string, declarations, arguments`, or a call of any other procedure. */
function followExec(all: Token[], runner: Runner): Outcome {
  if (wordAt(all, 0) === '(') return { rows: run(valueFrom(inside(all, 0), runner), [], runner) };
  // In `EXEC @status = procedure`, the status is only a number that the procedure chooses, so it is skipped.
  const tokens = wordAt(all, 1) === '=' ? all.slice(2) : all;
  const end = nameEnd(tokens, 0);
  const name = tokens[end - 1]?.text.toLowerCase();
  if (name !== 'sp_executesql' && name !== 'sp_rename') return { rows: callProcedure(tokens, runner, true) };
  const [sql, declarations, ...args] = argumentsIn(tokens.slice(end, outermost(tokens, /^WITH$/, end)), runner);
  if (name === 'sp_rename') {
    const texts = [sql, declarations, args[0]].map((arg) => arg?.contents?.texts);
    return followProcedureRename(texts, runner);
  }
  const names = declarations?.contents?.texts?.[0]?.match(/@\w+/g) ?? [];
  const named = args.map((arg, at) => ({ ...arg, parameter: arg.parameter ?? names[at] }));
  return { rows: run(sql?.contents ?? EMPTY, named, runner) };
}

const preparedKey = (token: Token | undefined): string => `prepared ${token?.text}`;

export const followDynamic: Handler = ({ tokens, outline }, runner) => {
  const { analysis } = runner;
  const { variables, state, dialect } = analysis;
  if (outline.startsWith('PREPARE ') && !outline.startsWith('PREPARE TRANSACTION ')) {
    const start = outermost(tokens, /^(?:AS|FROM)$/) + 1;
    const isValue = wordAt(tokens, start - 1) === 'FROM' && /^(?:'|@|CONCAT)/.test(wordAt(tokens, start));
    const rest = tokens.slice(start);
    const prepared = variables.named(preparedKey(tokens[1]));
    state.set(prepared, isValue ? valueFrom(rest, runner) : { ...EMPTY, texts: [sourceOf(rest)] });
    return DONE;
  }
  if (!/^EXEC(?:UTE)? (?!AS |TASK )/.test(outline)) return undefined;
  if (isTsql(dialect) || outline.startsWith('EXEC ')) return followExec(tokens.slice(1), runner);
  const into = cutInto(tokens, outermost(tokens, /^INTO$/));
  const rest = (into?.rest ?? tokens).slice(outline.startsWith('EXECUTE IMMEDIATE ') ? 2 : 1);
  const using = outermost(rest, /^USING$/);
  const prepared = variables.find(preparedKey(rest[0]));
  const list = prepared && wordAt(rest, 1) === '(' ? inside(rest, 1) : rest.slice(using + 1);
  const sql = prepared ? (state.get(prepared) ?? EMPTY) : valueFrom(rest.slice(0, using), runner);
  const rows = run(sql, boundBy(list, runner), runner);
  if (!into) return { rows };
  assignRow(into.places, rows ?? EMPTY, analysis);
  return DONE;
};
